"""cargo test: #[test] functions, and the macros that projects declare tests with."""

from __future__ import annotations

import re

from prove_it.evidence.weakening import paths
from prove_it.evidence.weakening.languages import Language, Unit
from prove_it.evidence.weakening.source import DOUBLE_QUOTED, SLASH_COMMENT, Source, closers, statement_end

RAW = r'r(?<![\w"]r)"[^"]*"?|r#"[^"]*(?:"(?!#)[^"]*)*(?:"#)?|r##"[^"]*(?:"(?!##)[^"]*)*(?:"##)?'
CHARACTER = r"'(?:[^'\\\n]|\\[^\n]{1,9}?)'"
ITEM = r"#!?\[[^\]]{0,500}\]|\b(?:fn|mod|macro_rules!) +(\w+)|\b(\w+)!\s{0,9}\(\s{0,99}(\w+),|[;}]"
TEST_ATTRIBUTE = r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b"


def units(path: str, raw: str, source: Source) -> list[Unit]:
    ends = closers(source.code, "{")
    found: list[Unit] = []
    modules: list[tuple[int, str, tuple[str, ...]]] = [(len(source.code) + 1, "", ())]
    marks: tuple[str, ...] = ()
    at = 0
    while item := re.compile(ITEM).search(source.code, at):
        at = item.end()
        while modules[-1][0] <= item.start():
            modules.pop()
        limit, scope, inherited = modules[-1]
        if item[0].startswith("#!"):
            modules[-1] = (limit, scope, (*inherited[:20], source.text[item.start() : at].replace("!", "", 1)))
            continue
        if item[0].startswith("#"):
            marks = (*marks[:200], source.text[item.start() : at])
            continue
        marks = inherited + marks
        among_tests = paths.is_test_side(path) or any(re.match(r"#\[cfg\(.*\btest\b", mark) for mark in marks)
        if item[1] and (brace := re.compile(r"\{|;(?! ?\w+\])|\Z").search(source.code, at)):
            end = ends.get(brace.start(), brace.end())
            if item[0].startswith("mod") and brace[0] == "{" and len(modules) < 20:
                modules.append((end, f"{scope}::{item[1]}".removeprefix("::"), marks[:20]))
                end = brace.end()
            elif item[0].startswith("mod"):
                found += [
                    Unit(path, scope, f"mod {item[1]}", source.cut(item.start(), end), marks, False)
                ] * among_tests
            elif (is_test := any(re.match(TEST_ATTRIBUTE, mark) for mark in marks)) or among_tests:
                found.append(Unit(path, scope, item[1], source.cut(at, end), marks, is_test))
            at = end
        elif item[2] and among_tests:
            at = statement_end(source.code, item.start(), 20_000)
            found.append(Unit(path, scope, item[3], source.cut(item.end(), at), (*marks, f"{item[2]}!")))
        marks = ()
    return found


LANGUAGE = Language(
    literals="|".join((SLASH_COMMENT, RAW, DOUBLE_QUOTED.replace(r"\n", ""), CHARACTER)),
    units=units,
    assertion=r"\b(?:(?:debug_|prop_)?assert\w*|eq\w*|check\w*|panic|unreachable)!|\b(?:assert|check|verify|test)_?\w*\("
    r"|\.(?:unwrap_err|expect_err)\(",
    skip_call=r"(?!)",
    off_mark=r"^#\[(?:ignore|should_panic|cfg_attr\((?:all\(\)|test|true), *ignore)"
    r"|^#\[cfg\((?:.*\b(?:any\(\)|not\(all\(\)\)|not\(test\)|(?i:false|never\w*|disabled?\w*|ignored?|skip\w*|broken)\b))",
    skip_mark=r"^#\[cfg\((?!test\))|^#\[cfg_attr\(.*\bignore",
    vague=r"^assert!\([^=<>]*(?:\.is_(?:ok|some)\(\)|\.len\(\) >=? 0)\)$|^assert!\(![^=<>]*\.is_empty\(\)\)$",
    table=r"\bin &?(?:vec!)?\[|(?:cases|tests)(?::[^=\n]{0,100})? = &?(?:vec!)?\[",
    definition=r"\b(?:fn|struct|enum|trait|type|const|static|mod|macro_rules!) +(\w+)",
)
