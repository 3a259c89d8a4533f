"""Load a tree-sitter grammar, and walk its trees."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query


@cache
def grammar(name: str) -> Language:
    """`name` is a grammar's package without its prefix, then a dialect if it has several: "typescript.tsx"."""
    package, _, dialect = name.partition(".")
    loader = f"language_{dialect}" if dialect else "language"
    return Language(getattr(import_module(f"tree_sitter_{package}"), loader)())


def parse(name: str, source: str) -> Node:
    return Parser(grammar(name)).parse(source.encode(errors="replace")).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def walk(node: Node) -> Iterator[Node]:
    """A node and all below it, in the order of the text."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def parts(node: Node) -> list[Node]:
    """The children that are neither punctuation nor comments."""
    return [child for child in node.named_children if "comment" not in child.type]


@cache
def query(name: str, files: str, details: bool) -> Query:
    """One of the two parts of some files in queries/."""
    texts = [(Path(__file__).parent / f"queries/{file}.scm").read_text() for file in (files or name).split()]
    return Query(grammar(name), "\n".join(whole.split("; Details")[details] for whole in texts))
