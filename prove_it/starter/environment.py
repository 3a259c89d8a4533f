"""What a checkout has installed, and the lines with which verify.sh finds that from any worktree."""

import os
import posixpath
import re
import shlex
import shutil
from pathlib import Path

from prove_it.starter import repository
from prove_it.starter.project import NOT_THE_PRODUCT, Project, table
from prove_it.starter.stacks import GO, NODE, PHP, PYTHON, RUBY, RUST, Stack

PYTHON_LOCKS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile"}
# These keep an environment for each folder, somewhere under the home folder.
ASK_FOR_VENV = {"poetry": "poetry env info --path", "pipenv": "pipenv --venv"}
# Beside a manifest, and usually ignored.
INSTALLED = {
    NODE: ("node_modules", ".pnp.cjs", ".pnp.loader.mjs", ".yarn/cache", ".yarn/unplugged", ".yarn/install-state.gz"),
    PHP: ("vendor", "composer.lock"),
    RUBY: (".bundle", "vendor/bundle", "Gemfile.lock"),
    RUST: ("Cargo.lock",),
    GO: ("go.work", "go.work.sum"),
}
MADE_BY_INSTALLING = re.compile(r"(?:.*/)?(?:_*version_*\.py|[\w.-]+\.(?:so|mo))")

MAIN = """\
# A new worktree borrows what the main checkout has installed, and tests its own code.
main=$(git worktree list --porcelain | sed -n '1s/^worktree //p')
"""
# A copy, since the links in node_modules and Composer's class map must lead to the worktree's own packages.
BORROW = """\
borrow() {
  for item in "$@"; do
    if [ ! -f .git ] || [ ! -d "$(dirname "$item")" ]; then
      continue
    elif [ -f "$main/$item" ]; then
      [ -e "$item" ] || cp -p "$main/$item" "$item"
    elif [ -d "$main/$item" ] && { [ -z "$(ls "$item" 2>/dev/null)" ] || [ -e "$item/.half-copied" ]; }; then
      mkdir -p "$item" && : >"$item/.half-copied" && cp -RPpf "$main/$item/." "$item" && rm "$item/.half-copied"
    fi
  done
}
"""
# It must not name git: a check that does is run again after each commit.
USE_VENV = """\
use_venv() {
  there=$main${PWD#"$top"}
  for venv in %s; do
    [ -x "$venv/bin/python" ] || continue
    export VIRTUAL_ENV="$venv" PATH="$venv/bin:$PATH"
    # uv must not point a borrowed environment at this worktree.
    [ "$main" -ef "$top" ] || [ "$(dirname "$venv")" = "$PWD" ] || export UV_PROJECT_ENVIRONMENT="$venv" UV_NO_SYNC=1
    break
  done
}
use_venv
"""
READ_ONLY_HOME = """[ -w "${{HOME:-}}" ] || export {} # in an agent's sandbox, the usual cache is read-only\n"""


def pieces(top: Project) -> list[str]:
    """The start of a script, in pieces that each end a line. `inside` is one of them."""
    found, entering = [], []
    if paths := installed(top):
        found += [MAIN, BORROW, f"borrow {shlex.join(paths)}\n"]
    if places := _places(top, PYTHON):
        roots = ":".join(_quoted(posixpath.join("\0PWD", folder).rstrip("/")) for folder in import_roots(top))
        found += [MAIN, "top=$PWD\n", USE_VENV % " ".join(_venv_words(top, places))]
        found.append(f'export PYTHONPATH="{roots}${{PYTHONPATH:+:$PYTHONPATH}}" # before any editable install\n')
        entering.append("use_venv")
    for stack, folder in ((NODE, "node_modules/.bin"), (PHP, "vendor/bin")):
        if _places(top, stack):
            found.append(f'PATH="$PWD/{folder}:$PATH"\n')
            entering.append(f'PATH="$PWD/{folder}:$PATH"')
    if _places(top, GO):
        found.append(READ_ONLY_HOME.format('GOCACHE="${TMPDIR:-/tmp}/go-build-${UID:-0}"'))
    if any(python_manager(place) == "uv" for place in places):
        found.append(READ_ONLY_HOME.format("UV_NO_CACHE=1"))
    found.append("inside() { " + "; ".join(['cd "$1" || return', "shift", *entering, '"$@"']) + "; }\n")
    return list(dict.fromkeys(found))


def installed(top: Project) -> list[str]:
    """What a new worktree lacks and can copy: dependencies, ignored lock files, and what installing generates."""
    main = repository.main_checkout(top.root)
    paths = [
        posixpath.join(place.folder, name)
        for stack, names in INSTALLED.items()
        for place in _places(top, stack)
        for name in names
        if place.has(name) or (main / place.folder / name).exists() or (name == "node_modules" and not place.folder)
    ]
    if _places(top, PYTHON):
        packages = sorted({posixpath.dirname(path) for path in top.files if path.endswith("/__init__.py")})
        outermost = [folder for folder in packages if posixpath.dirname(folder) not in packages]
        paths += filter(MADE_BY_INSTALLING.fullmatch, repository.ignored(main, outermost))
    tracked = {*top.files, *(path.partition("/")[0] for path in top.files)}
    return [path for path in paths if path not in tracked]


def venvs(project: Project) -> list[Path]:
    """Those in the folder, in the main checkout's, or else the active one."""
    there = repository.main_checkout(project.root) / project.folder
    found = []
    for folder in (project.path, there):
        found += [path.parent for path in sorted(folder.glob("*/pyvenv.cfg"))]
        found += [path.parent.parent for path in sorted(folder.glob("*env/bin/python"))]  # such as conda's
    active = os.environ.get("VIRTUAL_ENV")
    if not found and active and not project.folder:
        return [Path(active)]
    return list(dict.fromkeys(found))


def all_venvs(top: Project) -> list[Path]:
    return [venv for place in [top, *_places(top, PYTHON)] for venv in venvs(place)]


def python_manager(project: Project) -> str:
    """Empty if the project has none, or this machine lacks it."""
    tools = table(project.data("pyproject.toml"), "tool")
    names = [name for name, lock_file in PYTHON_LOCKS.items() if project.has(lock_file)]
    return next(filter(shutil.which, names or [name for name in ("uv", "poetry") if name in tools]), "")


def import_roots(top: Project) -> list[str]:
    """The folders from which the project's own Python code is imported."""
    folders = [(place.at("src") or place).folder for place in _places(top, PYTHON)]
    return list(dict.fromkeys([*folders, *installed_in_place(top)]))


def installed_in_place(top: Project) -> list[str]:
    """The folders of the main checkout that an editable install leads to."""
    main = repository.main_checkout(top.root)
    return [folder for venv in all_venvs(top) for folder in editable_roots(venv, main)]


def editable_roots(venv: Path, checkout: Path) -> list[str]:
    """The folders of `checkout` from which an environment imports code in place."""
    paths = []
    for site in venv.glob("lib/python*/site-packages"):
        for file in [*site.glob("*.pth"), *site.glob("*editable*.py")]:
            text = file.read_text(errors="replace")
            paths += [Path(line) for line in text.splitlines() if line.startswith("/")]
            paths += [Path(module).parent for module in re.findall(r"'\w+': '(/[^']+)'", text)]  # setuptools' finder
    inside = [path.resolve() for path in paths if not path.resolve().is_relative_to(venv.resolve())]
    relative = [str(path.relative_to(checkout)) for path in inside if path.is_relative_to(checkout)]
    return ["" if folder == "." else folder for folder in relative]


def _places(top: Project, stack: Stack) -> list[Project]:
    ends = tuple(name.rpartition("*")[2] for name in stack.manifests)
    folders = {
        posixpath.dirname(path) for path in top.files if path.endswith(ends) and not NOT_THE_PRODUCT.search(path)
    }
    places = [place for place in map(top.at, sorted(folders)) if place and stack.is_in(place)]
    if stack == PYTHON and not places and any(map(PYTHON.test_name, top.files)):
        return [top]
    return places


def _venv_words(top: Project, places: list[Project]) -> list[str]:
    main = repository.main_checkout(top.root)
    found = all_venvs(top)
    inside = [venv for venv in found if venv.is_relative_to(top.root) or venv.is_relative_to(main)]
    names = list(dict.fromkeys(venv.name for venv in inside)) or [".venv"]
    words = [f'"${start}/{_quoted(name)}"' for start in ("PWD", "there") for name in names]
    for manager in sorted(ASK_FOR_VENV.keys() & set(map(python_manager, places))):
        words.append(f'"$([ "$main" -ef "$top" ] || {{ cd "$there" && {ASK_FOR_VENV[manager]} 2>/dev/null; }})"')
    for venv in dict.fromkeys(venv for venv in found if venv not in inside):
        is_at_home = venv.is_relative_to(Path.home())
        words.append('"' + _quoted(f"\0HOME/{venv.relative_to(Path.home())}" if is_at_home else str(venv)) + '"')
    return words


def _quoted(text: str) -> str:
    """For use between double quotes. A NUL stands for a dollar sign that the shell is to expand."""
    return re.sub(r'([$`"\\])', r"\\\1", text).replace("\0", "$")
