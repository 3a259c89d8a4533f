"""The files that a check with `--inputs` may read."""

from __future__ import annotations

import os
import re

from prove_it.base.files import read_or_empty
from prove_it.run import installed, pathspecs
from prove_it.run.by_products import CACHES, TOOL_FOLDERS, is_report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

MOST_ENTRIES = 300_000
_PACKAGE_FILES = ("package.json", "Cargo.toml", "go.mod", "pyproject.toml")
_MANIFEST = re.compile(
    r"package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|bun\.lockb|deno\.jsonc?"
    r"|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|pylock.*\.toml|.*(?:requirements|constraints).*\.(?:txt|in)"
    r"|environment\.ya?ml|Cargo\.toml|go\.(?:mod|sum|work)|Gemfile|.*\.gemspec|composer\.json|mix\.exs|pubspec\.yaml"
    r"|pom\.xml|.*\.gradle(?:\.kts)?|gradle\.properties|libs\.versions\.toml|build\.sbt|Package\.(?:swift|resolved)"
    r"|.*\.(?:cs|fs|vb)proj|Directory\..*\.props|packages\.lock\.json|global\.json|.*\.lock(?:file)?"
    r"|\.tool-versions|\.\w+-version|\.nvmrc|rust-toolchain(?:\.toml)?|\.?mise\.toml"
)
_SETTINGS = re.compile(
    r".*\.(?:toml|ini|cfg)|.*\.config\.\w+|\.[\w.-]*(?:rc|rc\.\w+|ignore|\.ya?ml|\.jsonc?)|\.env.*|\.flake8"
    r"|\.editorconfig|(?:[tj]sconfig.*|biome|turbo|nx|pyrightconfig)\.jsonc?|conftest\.py"
)


class TooManyFiles(Exception):
    pass


class Disk:
    """The work tree with its ignored files, but without ignored caches, reports and installed dependencies."""

    def __init__(self, root: str, home: str, ignored: list[str]) -> None:
        self.root, self.home, self.ignored = root, home, set(ignored)
        self._entries_left = MOST_ENTRIES

    def is_ignored(self, path: str) -> bool:
        while path not in self.ignored and "/" in path:
            path = path.rpartition("/")[0]
        return path in self.ignored

    def holds_work(self, folder: str) -> bool:
        """It is no cache, and no folder of installed dependencies."""
        full = f"{self.root}/{folder}"
        left_out = self._is_left_out(os.path.basename(folder), folder, with_reports=True)
        return not left_out and not self._is_foreign(full, folder, installed.entries(full))

    def matching(self, given: list[str], folder: str) -> tuple[set[str], list[str]]:
        """The paths that the pathspecs cover, relative to the root, and the pathspecs that cover no file."""
        inside = os.path.relpath(folder, self.root)
        specs = [pathspecs.parse(self._relative(spec), inside) for spec in given]
        wanted = [spec for spec in specs if not spec.excludes] or [pathspecs.parse(".", inside)]
        found: set[str] = set()
        unmatched: list[str] = []
        listed: dict[tuple[str, bool], list[str]] = {}
        for spec in wanted:
            key = (spec.start, is_report(os.path.basename(spec.given)))
            if key not in listed:
                listed[key] = list(self.below(*key)) if spec.start else []
            matches = [path for path in listed[key] if spec.matches(path)]
            found.update(matches)
            if not any(not os.path.isdir(f"{self.root}/{path}") for path in matches):
                unmatched.append(spec.given)
        return self._without(found, [spec for spec in specs if spec.excludes]), unmatched

    def _without(self, found: set[str], exclusions: list[pathspecs.Pathspec]) -> set[str]:
        """A package is not left out once a package that is kept depends on it."""
        kept = found
        for spec in exclusions:
            kept = {path for path in kept if not spec.matches(path)}
        packages = [(spec, name) for spec in exclusions if (name := self._package_of(spec))]
        if not packages:
            return kept
        own = [path for path in kept if "/" in path and path.rpartition("/")[2] in _PACKAGE_FILES]
        words = {word for path in own for word in re.findall(r"[\w@./-]+", _text(f"{self.root}/{path}"))}
        words |= {word.replace("_", "-").removesuffix(".workspace") for word in words}
        needed = [spec for spec, name in packages if {name, name.replace("_", "-")} & words]
        return self._without(found, [spec for spec in exclusions if spec not in needed]) if needed else kept

    def below(self, start: str, with_reports: bool = False) -> Iterator[str]:
        """Files and folders, through links too."""
        full = os.path.normpath(f"{self.root}/{start}")
        if start != "." and os.path.lexists(full):
            yield start
        folders = [(full, "" if start == "." else f"{start}/", frozenset[str]())]
        while folders:
            folder, prefix, links_taken = folders.pop()
            found = installed.entries(folder)
            self._entries_left -= len(found)
            if self._entries_left < 0:
                raise TooManyFiles
            if folder != full and self._is_foreign(folder, prefix[:-1], found):
                continue
            for entry in found:
                path = prefix + entry.name
                if self._is_left_out(entry.name, path, with_reports):
                    continue
                yield path
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, f"{path}/", links_taken))
                elif entry.is_symlink() and os.path.isdir(entry):
                    target = os.path.realpath(entry)
                    if target not in links_taken and target != "/":
                        folders.append((entry.path, f"{path}/", links_taken | {target}))

    def settings(self, folders: Iterable[str]) -> set[str]:
        """The tools' settings in those folders, which are relative to the root, and above them."""
        places = {""}
        for folder in folders:
            while folder not in places and not folder.startswith(("..", "/")):
                places.add(folder)
                folder = os.path.dirname(folder)
        found = (entry for place in places for entry in installed.entries(os.path.join(self.root, place)))
        named = (entry for entry in found if _SETTINGS.fullmatch(entry.name) or _MANIFEST.fullmatch(entry.name))
        return {os.path.relpath(entry, self.root) for entry in named if not os.path.isdir(entry)}

    def _package_of(self, spec: pathspecs.Pathspec) -> str:
        return _package_name(f"{self.root}/{spec.start}") if spec.matches(f"{spec.start}/package.json") else ""

    def _relative(self, spec: str) -> str:
        return f":/{spec.removeprefix(self.root).lstrip('/')}" if f"{spec}/".startswith(f"{self.root}/") else spec

    def _is_left_out(self, name: str, path: str, with_reports: bool) -> bool:
        if name in CACHES:
            return True
        tools_own = name in TOOL_FOLDERS or name == "node_modules" or (not with_reports and is_report(name))
        return tools_own and self.is_ignored(path)

    def _is_foreign(self, folder: str, path: str, found: list[os.DirEntry[str]]) -> bool:
        marked = any(entry.name in ("CACHEDIR.TAG", "pyvenv.cfg") for entry in found)
        return folder == self.home or (marked and self.is_ignored(path)) or installed.is_worktree(folder, found)


def manifests(paths: Iterable[str]) -> set[str]:
    """Dependency manifests and lock files."""
    return {path for path in paths if _MANIFEST.fullmatch(path.rpartition("/")[2]) or _is_requirements(path)}


def _package_name(folder: str) -> str:
    text = "\n".join(_text(f"{folder}/{name}") for name in _PACKAGE_FILES)
    found = re.search(r"""(?m)(?:"name"\s*:|^name\s*=|^module)\s*["']?([\w@./-]+)""", text)
    return found[1] if found else ""


def _text(path: str) -> str:
    return os.fsdecode(read_or_empty(path))


def _is_requirements(path: str) -> bool:
    return path.endswith((".txt", ".in")) and "requirements/" in path
