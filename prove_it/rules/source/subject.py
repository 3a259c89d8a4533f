"""What the session did to the source, to tell a test that follows its subject from one that was bent or got rid of."""

import re
from functools import cache, cached_property

from prove_it.rules import paths
from prove_it.rules.change import Change, words
from prove_it.syntax.code import Code, Tokens
from prove_it.syntax.languages import language_of
from prove_it.syntax.outline import FUNCTION, outline

# Keywords and the like: a test and some removed code may share them and still have nothing to do with each other.
PLAIN = words(
    "and any args assert async await bool break case catch class const continue def default dict else elif err error "
    "except export false False fmt for from func function get impl import int into len let list match mut new nil "
    "None not null pass pub raise range return self Self should Some str string String struct test tests that the "
    "this throw true True try type undefined use value var when while with result expected"
)
DEPENDENCY = re.compile(r"""["'][~^]?\d+\.\d+|[<>=~]= ?\d|dependencies""")
SMALLEST_CUT = 4  # lines; a bug is as easily made by taking out fewer


class Subject:
    def __init__(self, change: Change) -> None:
        self.change = change
        self._removed = cache(self._find_removed)  # asked for each lost test

    @cached_property
    def has_changed(self) -> bool:
        """Comments, layout and Rust's tests do not count. Dependencies do."""
        for path in self.change.session_paths:
            if paths.name(path) in (*paths.MANIFESTS, "cargo.toml", "pom.xml") or "build.gradle" in path:
                if any(map(DEPENDENCY.search, self.change.removed(path) + self.change.added(path))):
                    return True
            elif paths.is_source(path) and not (path in self._code and self._is_same_code(path)):
                return True
        return False

    def lost(self, test_path: str, used: set[str], title: str = "") -> bool:
        """Whether the words of a test are about something that the source no longer has."""
        used = words(" ".join(used)) - PLAIN
        if used & self.removed_names or (test_path and _stem(test_path) in self._removed_modules):
            return True
        return not self._cut_words.isdisjoint(used | set(re.findall(r"[a-z0-9]+", title.lower())))

    def shrank(self, test_path: str, used: set[str]) -> bool:
        """A looser sign: code that the test is about became shorter, as in a revert, or was deprecated."""
        used = words(" ".join(used)) - PLAIN
        for path in self._code:
            removed, added = self._removed(path), self.change.added(path)
            if used & words(" ".join(line for line in added if "deprecated" in line.lower())):
                return True
            is_about = _stem(path) == _stem(test_path) or used & words(" ".join(removed))
            if is_about and len(removed) >= len(added) + SMALLEST_CUT:
                return True
        # The source may be in a language that is not read, or be data.
        return any(
            paths.is_source(path) and not paths.is_read(path) and _stem(path) in {*used, _stem(test_path)}
            for path in self.change.session_paths
        )

    def is_renamed(self, literal: str) -> bool:
        """Whether a string names something that the source defined, as the target of a mock does."""
        return bool(re.fullmatch(r'"[\w./-]+"', literal)) and not words(literal).isdisjoint(self._undefined)

    @cached_property
    def gone_words(self) -> set[str]:
        """The words that a source file had and has no longer."""
        return {word for path in self._code for word in self._vanished(path)}

    @cached_property
    def new_words(self) -> set[str]:
        found = (words(" ".join(self.change.added(path))) - words(self.change.old(path)) for path in self._code)
        return set[str]().union(*found, map(_stem, filter(lambda path: not self.change.old(path), self._code)))

    @cached_property
    def removed_names(self) -> set[str]:
        """Names that were defined and are not now. One that was only renamed is not among them."""
        found = set(self._undefined)
        for path in self._code if found else ():
            removed = self._removed(path)
            arrived = set(map(self._without_names, self.change.added(path)))
            renamed = words(" ".join(line for line in removed if self._without_names(line) in arrived))
            for unit in outline(path, self.change.old(path)).units if renamed & found else ():
                body = [line.strip() for line in unit.text.split("\n")[1:] if len(line.strip()) > 3]
                if body and all(line in removed and self._without_names(line) not in arrived for line in body):
                    renamed.discard(unit.name)  # another function, which only has the same parameters
            found -= renamed
        return found - PLAIN

    def _without_names(self, line: str) -> str:
        return re.sub(
            r"\w+", lambda word: "" if word[0] in self._undefined or word[0] in self.new_words else word[0], line
        )

    @cached_property
    def _undefined(self) -> set[str]:
        changed = [path for path in self._code if self.change.removed(path)]
        lost = {
            name
            for path in changed
            for name in _defined(path, self.change.old(path)) - _defined(path, self.change.new(path))
        }
        for path in self._code if lost else ():
            if lost & words(" ".join(self.change.added(path))):
                lost -= _defined(path, self.change.new(path)) - _defined(path, self.change.old(path))
        return lost | self._removed_modules

    @cached_property
    def _removed_modules(self) -> set[str]:
        gone = {_stem(path) for path in self._code if self.change.old(path).strip() and not self.change.new(path)}
        return gone - {_stem(path) for path in self._code if not self.change.old(path)} - PLAIN

    @cached_property
    def _cut_words(self) -> set[str]:
        """Words that left along with whole lines: options, messages, branches."""
        arrived = words(" ".join(line for path in self._code for line in self.change.added(path)))
        found: set[str] = set()
        for path in self._code:
            removed, added = self._removed(path), self.change.added(path)
            if len(removed) > len(added):
                found |= {word for word in self._vanished(path) if len(word) > 2}
                keys = (re.match(r"(?:case )?[\"'](\w+)[\"'] ?(?:=>|:)", line) for line in removed)
                found |= {key[1].lower() for key in keys if key and not added}
        return found - arrived - PLAIN

    @cached_property
    def _code(self) -> dict[str, None]:
        found = (path for path in self.change.session_paths if language_of(path) and paths.is_read(path))
        return dict.fromkeys(filter(paths.is_source, found))

    def _find_removed(self, path: str) -> list[str]:
        """Without the lines of the tests that Rust keeps in the file."""
        removed, old = self.change.removed(path), self.change.old(path)
        if not removed or not path.endswith(".rs") or "test" not in old:
            return removed
        product = set(map(str.strip, _product(path, old).split("\n")))
        return [line for line in removed if line in product]

    def _vanished(self, path: str) -> set[str]:
        lost = words(" ".join(self._removed(path)))
        return lost - words(_product(path, self.change.new(path))) if lost else set()

    def _is_same_code(self, path: str) -> bool:
        if self.change.diff.too_large(path):
            return False
        return _essence(path, self.change.old(path)) == _essence(path, self.change.new(path))


def _product(path: str, source: str) -> str:
    for unit in outline(path, source).units if path.endswith(".rs") and "test" in source else ():
        if unit.is_for_tests:
            for node in unit.nodes:
                source = source.replace((node.text or b"").decode(errors="replace"), "", 1)
    return source


def _essence(path: str, source: str) -> tuple[Tokens, bytes]:
    """Its tokens, which keep the blanks in strings, and all its other text but for comments and blanks."""
    root = outline(path, _product(path, source)).root
    code, rest = Code(path, [root]), root.text or b""
    for node in code.nodes["ignored"]:
        if "comment" in node.type or node.type == "expression_statement":
            rest = rest.replace(node.text or b"", b"", 1)
    return code.tokens, b"".join(rest.split())


def _defined(path: str, source: str) -> set[str]:
    found = outline(path, source)
    functions = {unit.name for unit in found.units if unit.kind == FUNCTION and not unit.is_for_tests}
    return (
        functions
        | set(found.classes) - {"tests"}
        | set(re.findall(r"(?m)^(?:export const |(?:module\.)?exports\.)?([A-Za-z]\w{3,})(?:: \S+)? = ", source))
    )


def _stem(path: str) -> str:
    stem = re.sub(r"^test_|_?(?:tests?|spec)$", "", paths.name(path).partition(".")[0])
    return paths.folders(path)[-1] if stem in ("index", "__init__", "mod") and "/" in path else stem
