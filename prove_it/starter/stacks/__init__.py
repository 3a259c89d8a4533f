"""Detectors, one for each language or build tool. Each gives a Stack, or None if the folder is not its kind."""

from collections.abc import Callable

from prove_it.starter.project import Project, Stack
from prove_it.starter.stacks import flutter, go, make, node, python, rust

DETECTORS: tuple[Callable[[Project], Stack | None], ...] = (
    python.detect,
    node.detect,
    go.detect,
    rust.detect,
    flutter.detect,
    make.detect,
)
