"""cargo test: #[test] functions, and the macros that projects declare tests with."""

from __future__ import annotations

import re

from prove_it.rules import paths
from prove_it.rules.languages import Language, Unit
from prove_it.rules.source import DOUBLE_QUOTED, SLASH_COMMENT, Source, closing

RAW = r'r(?<![\w"]r)"[^"]*"?|r#"[^"]*(?:"(?!#)[^"]*)*(?:"#)?|r##"[^"]*(?:"(?!##)[^"]*)*(?:"##)?'
CHARACTER = r"'(?:[^'\\\n]|\\[^\n]{1,9}?)'"
ITEM = (
    r"[\n\]{};][ \t]*(?:(?P<attribute>#!?\[[^\]]{0,500}\])|(?P<macro>\w+!)\s{0,9}(?P<call>\()\s{0,99}(?P<first>\w+),"
    r"|(?:pub(?:\(\w+\))? |async |unsafe |const ){0,3}(?P<kind>(?:fn|mod|impl)\b|macro_rules!) *(?P<name>\w*))"
)
TEST_ATTRIBUTE = r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b"
FOR_TESTS = r"#\[cfg\(.*\btest\b"
DEEPEST = 20


class Reader:
    """Walks the items of one file, entering modules and stepping over the rest."""

    def __init__(self, path: str, source: Source) -> None:
        self.path, self.source = path, source
        self.is_test_side = paths.is_test_side(path)
        self.modules: list[tuple[int, str, tuple[str, ...]]] = [(len(source.code) + 1, "", ())]  # end, scope, marks
        self.found: list[Unit] = []

    def units(self) -> list[Unit]:
        code, pattern = self.source.code, re.compile(ITEM)
        marks: tuple[str, ...] = ()
        at = 0
        while item := pattern.search(code, at):
            while self.modules[-1][0] <= item.start():
                self.modules.pop()
            if marks and code[at : item.start()].strip("] \t\n"):  # they belonged to some other item
                marks = ()
            if item["attribute"]:
                marks, at = (
                    self._attribute(self.source.text[item.start("attribute") : item.end()], marks),
                    item.end() - 1,
                )
            else:
                marks, at = (), max(self._item(item, self.modules[-1][2] + marks) - 1, item.end() - 1)
        return self.found

    def _attribute(self, text: str, marks: tuple[str, ...]) -> tuple[str, ...]:
        if not text.startswith("#!"):
            return (*marks[:200], text)
        end, scope, inherited = self.modules[-1]
        self.modules[-1] = (end, scope, (*inherited[:DEEPEST], text.replace("!", "", 1)))
        return marks

    def _item(self, item: re.Match[str], marks: tuple[str, ...]) -> int:
        """Take in one item, and tell where to go on."""
        scope, name = self.modules[-1][1], item["name"]
        among_tests = self.is_test_side or any(re.match(FOR_TESTS, mark) for mark in marks if "cfg" in mark)
        if item["macro"]:
            end = closing(self.source.code, item.start("call")) if among_tests else item.end()
            self._add(among_tests, item["first"], item.end(), end, (*marks, item["macro"]), is_test=True)
            return end
        opening = re.compile(r"\{|;(?! ?\w+\])|\Z").search(self.source.code, item.end())
        assert opening
        end = closing(self.source.code, opening.start()) if opening[0] == "{" else opening.end()
        if item["kind"] == "impl":
            return end
        if item["kind"] == "mod" and opening[0] == "{" and len(self.modules) < DEEPEST:
            self.modules.append((end, f"{scope}::{name}".removeprefix("::"), marks[:DEEPEST]))
            return opening.end()
        is_test = any(re.match(TEST_ATTRIBUTE, mark) for mark in marks)
        self._add(
            is_test or among_tests, f"mod {name}" if item["kind"] == "mod" else name, item.end(), end, marks, is_test
        )
        return end

    def _add(self, wanted: bool, name: str, start: int, end: int, marks: tuple[str, ...], is_test: bool) -> None:
        if wanted:
            self.found.append(Unit(self.path, self.modules[-1][1], name, self.source.cut(start, end), marks, is_test))


LANGUAGE = Language(
    literals="|".join((SLASH_COMMENT, RAW, DOUBLE_QUOTED.replace(r"\n", ""), CHARACTER)),
    units=lambda path, raw, source: Reader(path, source).units(),
    assertion=r"\b(?:(?:(?:debug_|prop_)?assert\w*|eq\w*|check\w*|panic|unreachable)!|(?:assert|check|verify|test)\w*\()"
    r"|\.(?:unwrap_err|expect_err)\(",
    off_mark=r"^#\[(?:ignore|cfg_attr\((?:all\(\)|test|true), *ignore)"
    r"|^#\[cfg\(.*\b(?:any\(\)|not\(all\(\)\)|not\(test\)|(?i:false|never\w*|disabled?\w*|ignored?|skip\w*|broken)\b)",
    skip_mark=r"^#\[cfg\((?!test\))|^#\[cfg_attr\(.*\bignore|^#\[should_panic",
    vague=r"^assert!\([^=<>]*(?:\.is_(?:ok|some)\(\)|\.len\(\) >=? 0)\)$|^assert!\(![^=<>]*\.is_empty\(\)\)$"
    r"|^assert!\([^|]*\w\)? \|\| |^assert!\(.*\(\) \|\| |^assert!\([^=<>]* >=? 0\)$",
    shadow=r"macro_rules! assert(?:_eq|_ne)? ",
    swallow=r"#\[cfg\((?:any\(\)|not\(test\))\)\]|let _\w+ = \|\||"
    r"catch_unwind\((?![\s\S]{0,600}(?:is_err|is_ok|unwrap|expect))|thread::spawn\((?![\s\S]{0,900}join)",
    carrier=r"\.unwrap\(\)(?=;)|\?(?=;)",
    table=r"\bin &?(?:vec!)?\[|(?:cases|tests)(?::[^=\n]{0,100})? = &?(?:vec!)?\[",
    definition=r"\b(?:fn|struct|enum|trait|type|const|static|mod|macro_rules!) +(\w+)",
)
