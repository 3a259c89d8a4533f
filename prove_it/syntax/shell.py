"""List the commands of a shell script, and tell of each whether its failure would count."""

import re
from dataclasses import dataclass, replace

from tree_sitter import Node

from prove_it.syntax import trees
from prove_it.syntax.trees import parts, text, walk

SIMPLE = ("command", "test_command", "declaration_command", "unset_command", "variable_assignment")
HARMLESS = {"true", ":", "echo", "printf", "/bin/true", "/usr/bin/true", "warn", "log", "cat", "tail", "break"}
KEEPS_FAILURE = re.compile(r"\b(?:exit|return) +[^0\s;]|\$\?|PIPESTATUS|\b\w+\+?=|\(\(|\b(?:false|die|fail\w*|abort)\b")
FORGIVES = re.compile(r'(?:\[\[?|test) "?\$\?"? (?:(?:-eq|==?|-le) (?:1|124)|-ne 0|-g[et] 0)\b')
SUCCEEDS = (["exit"], ["exit", "0"], ["return", "0"], ["exec", "true"])


@dataclass(frozen=True)
class Command:
    """One simple command, wherever it stands."""

    words: list[str]  # without quotes, redirections and leading assignments; empty for a bare assignment
    assignments: list[str]  # the leading NAME=VALUE, without quotes
    node: Node  # for its text as written, and for what it stands in
    function: str = ""  # the one that it is defined in
    masked: str = ""  # why its failure would go unnoticed, such as "|| true"
    conditions: tuple[str, ...] = ()  # what must hold for it to run

    @property
    def lines(self) -> range:
        """Counted from 0."""
        return range(self.node.start_point[0], self.node.end_point[0] + 1)


@dataclass(frozen=True)
class _Place:
    """What becomes of the status of a statement."""

    function: str = ""
    lost: str = ""  # why it is dropped, unless the statement itself deals with it
    read: bool = True  # something reads it, so it needs no `set -e`
    dead: str = ""  # why nothing here counts, whatever the statement does
    conditions: tuple[str, ...] = ()


def parse(script: str) -> Node:
    """The tree of tree-sitter-bash. Its children are the top-level statements; see `has_error`."""
    return trees.parse("bash", script)


def commands(script: str, errexit: bool = False) -> list[Command]:
    """In the order of the text. `errexit` says that the caller has set -e."""
    shebang = script.partition("\n")[0] if script.startswith("#!") else ""
    reader = _CommandReader(errexit or bool(re.search(r" -[a-z]{0,9}e", shebang)), "pipefail" in shebang)
    reader.sequence(parse(script).children, _Place())
    # A function runs under the options that the script has set by the time of the call.
    for function in reader.functions:
        reader.sequence(function.children[-1:], _Place(text(function.child_by_field_name("name"))))
    return sorted(reader.found, key=lambda command: command.node.start_byte)


def unquoted(word: Node) -> str:
    if word.type in ("string", "raw_string"):
        return text(word)[1:-1]
    if word.type in ("concatenation", "command_name", "variable_assignment"):
        return "".join(map(unquoted, word.children))
    return text(word)


class _CommandReader:
    def __init__(self, errexit: bool, pipefail: bool) -> None:
        self.errexit, self.pipefail = errexit, pipefail
        self.found: list[Command] = []
        self.functions: list[Node] = []

    def sequence(self, nodes: list[Node], place: _Place) -> None:
        statements = [node for node in nodes if node.is_named and node.type != "comment"]
        for node, following in zip(statements, [*statements[1:], None], strict=False):
            start = len(self.found)
            self.statement(node, self._before(node, following, place))
            for command in self.found[start:]:
                place = _after(command, place)

    def _before(self, node: Node, following: Node | None, place: _Place) -> _Place:
        if node.next_sibling and node.next_sibling.type == "&" and not re.search(r"\bwait\b", text(node.parent)):
            return replace(place, dead="it runs in the background")
        if not following:
            return place
        if re.search(r"\$\?|PIPESTATUS|^(?:exit|return)$", text(following)[:200].partition("\n")[0]):
            return replace(place, lost="", read=True)
        if self.errexit:
            return replace(place, read=False)
        return replace(place, lost=f"without set -e, the status is that of: {_short(following)}", read=False)

    def statement(self, node: Node, place: _Place) -> None:
        if node.type in SIMPLE:
            self._simple(node, place)
        elif node.type == "function_definition":
            self.functions.append(node)
        elif node.type == "list" and len(parts(node)) == 2:
            self._list(parts(node)[0], node.children[1].type, parts(node)[1], place)
        elif node.type == "pipeline":
            *first, last = parts(node)
            kept = self.pipefail or "PIPESTATUS" in text(node.next_named_sibling)
            for member in first:
                self.statement(member, place if kept else replace(place, lost=f"| {_short(last)}"))
            self.statement(last, place)
        elif node.type == "redirected_statement":
            self._redirected(node, place)
        elif node.type in ("if_statement", "elif_clause", "while_statement"):
            self._conditional(node, place)
        elif node.type == "negated_command" and not re.match(r"! +(?:\w*grep|git|rg|test|\[)", text(node)):
            self.sequence(node.children, replace(place, lost=place.lost or ("" if place.read else "! comes first")))
        elif node.type == "case_statement":
            for item in parts(node)[1:]:
                self.sequence(item.children, place)
        else:
            self.sequence(node.children, place)

    def _simple(self, node: Node, place: _Place) -> None:
        own = [child for child in node.children if not child.type.endswith("redirect")]
        if node.type == "variable_assignment":
            words, assignments = [], [unquoted(node)]
        elif node.type == "command":
            words = [unquoted(child) for child in own if child.type != "variable_assignment"]
            assignments = [unquoted(child) for child in own if child.type == "variable_assignment"]
        else:
            words, assignments = text(node).replace('"', "").split(), []
        if words[:1] == ["set"]:
            self.errexit = _option(words, "[a-z]{0,9}e|[a-z]{0,9}o errexit", self.errexit)
            self.pipefail = _option(words, "[a-z]{0,9}o pipefail", self.pipefail)
        masked = place.dead or ("" if words[:1] in (["exit"], ["return"]) else place.lost)
        self.found.append(Command(words, assignments, node, place.function, masked, place.conditions))
        if node.type == "variable_assignment":
            value = node.child_by_field_name("value")
            for inner in [value, *value.children] if value else []:
                if inner.type == "command_substitution":
                    self.sequence(inner.children, place)

    def _list(self, left: Node, operator: str, right: Node, place: _Place) -> None:
        if operator == "||":
            self.statement(left, replace(place, lost=_rescue(right, place), read=True))
            condition = f"! {_short(left)}"
        else:
            ignored = "" if place.read else f"set -e ignores a failure before && {_short(right)}"
            tested = _is_failure(right)
            self.statement(left, replace(place, lost="" if tested else place.lost or ignored, read=True))
            condition = _short(left)
        self.statement(right, _under(condition, place))

    def _redirected(self, node: Node, place: _Place) -> None:
        """What follows the start of a here-document on its line is filed under the redirection."""
        body, *redirections = parts(node)
        for redirection in redirections:
            if right := redirection.child_by_field_name("right"):
                self._list(body, text(redirection.child_by_field_name("operator")), right, place)
                return
        self.statement(body, place)

    def _conditional(self, node: Node, place: _Place) -> None:
        kinds = [child.type for child in node.children]
        split = next((at for at, kind in enumerate(kinds) if kind in ("then", "do_group")), len(kinds))
        tests, rest = node.children[1:split], node.children[split:]
        handled = any(_keeps_failure(branch) for branch in [*rest, *filter(None, [node.next_sibling])])
        self.sequence(tests, replace(place, lost="" if handled else "it is only a condition", read=True))
        condition = " ".join(_short(test) for test in tests if test.is_named)
        self.sequence([branch for branch in rest if not branch.type.endswith("_clause")], _under(condition, place))
        for branch in rest:
            if branch.type.endswith("_clause"):
                self.statement(branch, _under(f"! {condition}", place))


def _after(command: Command, place: _Place) -> _Place:
    """A command that ends the script well, or makes it end so, decides for those that follow."""
    words = " ".join(command.words)
    if re.match(r"trap .*\bexit 0\b.* (?:EXIT|ERR|0)\b", words[:200]):
        return replace(place, dead=words)
    if command.words not in SUCCEEDS or command.masked or place.dead:
        return place
    own = command.conditions[len(place.conditions) :]
    if own:
        return replace(place, conditions=(*place.conditions, f"! {own[-1]}".removeprefix("! ! ")))
    is_certain = command.node.parent and command.node.parent.type not in ("subshell", "case_item")
    return replace(place, dead=f"{words} comes first") if is_certain else place


def _under(condition: str, place: _Place) -> _Place:
    if condition in ("false", "! true", "! :"):
        return replace(place, dead="its condition never holds")
    if condition in ("true", ":", "! false") or condition.startswith("echo "):
        return place
    return replace(place, conditions=(*place.conditions, condition))


def _rescue(right: Node, place: _Place) -> str:
    """Why a failure before `|| RIGHT` is lost; empty if it is not."""
    if FORGIVES.match(text(right)):
        return f"|| {_short(right)}"
    if _keeps_failure(right):
        return ""
    called = [text(node).split() for node in walk(right) if node.type == "command"]
    if all(words[0] in HARMLESS or words in SUCCEEDS[1:] for words in called if words):
        return f"|| {_short(right)}"
    return "" if text(right) in ("exit", "return") else place.lost


def _keeps_failure(node: Node) -> bool:
    without_messages = re.sub(r"""(["'])(?:(?!\$\?)[^"'])*\1""", "", text(node)[:5000])
    return KEEPS_FAILURE.search(without_messages) is not None


def _is_failure(node: Node) -> bool:
    return re.search(r"\b(?:exit|return) +[^0\s;]", text(node)) is not None


def _option(words: list[str], pattern: str, state: bool) -> bool:
    match = re.search(rf" ([-+])(?:{pattern})", " ".join(words))
    return match[1] == "-" if match else state


def _short(node: Node) -> str:
    return " ".join(text(node)[:200].split())[:80]
