"""What a result rests on besides the files that git shows: variables, tools, dependencies and ignored files."""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.base.files import read_or_empty
from prove_it.base.worktree import WorkTree
from prove_it.git.command import GitError, git, git_list
from prove_it.hosts.table import PATH_MARKS, VARIABLE_PREFIXES
from prove_it.run import installed
from prove_it.run.by_products import is_by_product
from prove_it.state.runs import Surroundings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from prove_it.git.snapshot import Snapshot
    from prove_it.run.calls import CheckCall
    from prove_it.run.mentions import Mentions

BUDGET = 3000  # entries that are looked at below the top level of folders that git ignores
# These differ between an agent's shell, a hook and a terminal, and count only for a script that names them.
_PASSING = frozenset(
    {"_", "SHLVL", "PWD", "OLDPWD", "AI_AGENT", "TERM", "COLORTERM", "NO_COLOR", "LC_CTYPE", "COLUMNS", "LINES"}
    | {"PAGER", "GIT_PAGER", "GH_PAGER", "GIT_EDITOR", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_TERMINAL_PROMPT"}
    | {"GCM_INTERACTIVE", "GH_PROMPT_DISABLED", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "PLUGIN_ROOT", "PLUGIN_DATA"}
    | {"TMUX_PANE", "WINDOWID", "SSH_TTY", "GPG_TTY", "TERM_SESSION_ID", "ITERM_SESSION_ID"}
    | {"GIT_OPTIONAL_LOCKS", "AGENT"}
)
_PASSING_PREFIXES = (*VARIABLE_PREFIXES, "GIT_CONFIG_")
_OUR_PREFIXES = ("PROVE_IT_", "_prove_it_", "BASH_FUNC__prove_it_")
_SET_BY_THE_SHELL = {"_", "SHLVL", "PWD", "OLDPWD"}


def environment_digest(variables: Mapping[str, str] = os.environ, named: Iterable[str] = ()) -> str:
    """Only the digest is ever stored. `named` are words of the script."""
    counted = set(named) - _SET_BY_THE_SHELL
    kept = {
        name: value
        for name, value in variables.items()
        if not name.startswith(_OUR_PREFIXES) and (name in counted or not _is_passing(name, value))
    }
    kept["PATH"] = ":".join(search_path(kept.get("PATH", "")))
    return digest(repr(sorted(kept.items())))


def search_path(value: str) -> list[str]:
    return [part for part in value.split(":") if not any(mark in part for mark in PATH_MARKS)]


def ignored(tree: WorkTree) -> list[str]:
    """What git ignores, relative to the root. A folder that is ignored whole is one entry."""
    listed = git_list(tree, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    paths = (path.removesuffix("/") for path in listed)
    return [path for path in paths if not f"{tree.root}/{path}/".startswith(f"{tree.home}/")]


def dependency_folders(root: str, ignored_paths: list[str]) -> list[str]:
    folders = installed.at_top(root)
    for path in (f"{root}/{path}" for path in ignored_paths if "." not in os.path.basename(path)[1:]):
        if os.path.basename(path) in installed.DEPENDENCY_FOLDERS:
            folders.append(path)
        elif os.path.exists(f"{path}/pyvenv.cfg"):
            folders += installed.python_packages(path)
    return folders


def tool_folders(mentions: Mentions) -> list[str]:
    """Where the programs on the PATH, and those that are named by a path, keep their packages."""
    homes = {*mentions.search_path, *map(os.path.dirname, mentions.files)}
    found = [folder for home in homes if home.endswith("/bin") for folder in installed.python_packages(home[:-4])]
    return found + [os.path.dirname(home) for home in homes if home.endswith("/node_modules/.bin")]


def outer_folders(root: str, mentions: Mentions) -> list[str]:
    """Those outside the work tree, but for the ones in which something always changes."""
    busy = {"/tmp", "/var/tmp", "/dev", "/proc", os.path.normpath(mentions.values.get("TMPDIR", "/tmp"))}
    busy.add(mentions.values.get("HOME", ""))
    return [path for path in mentions.folders - busy if os.path.commonpath([root, path]) not in (root, path)]


def observe(tree: WorkTree, now: Snapshot, calls: list[CheckCall]) -> Surroundings | None:
    """For a proof of the whole tree, as a green run has left it."""
    from prove_it.run.mentions import Mentions

    try:
        index = "\0" + git(tree, "ls-files", "-z", "--stage")  # searched as it is: most of it does not matter here
    except GitError:
        return None
    places = {(tree.root, os.environ.get("PATH", "")), *((call.folder, call.search_path) for call in calls)}
    links = [rest.partition("\0")[0].partition("\t")[2] for rest in index.split("\x00120000 ")[1:]]
    links += [path for path, (_, new) in now.files.items() if new.startswith("120000")]
    files = {f"{tree.root}/{path}" for path in links}
    folders = {path for path in files if os.path.isdir(path) and not _leads_inside(tree.root, path)}
    for folder, path in places:
        mentions = Mentions(tree.root, folder, {**os.environ, "PATH": ":".join(search_path(path))}, {})
        mentions.follow_source = False
        if folder == tree.root:
            mentions.add_script(tree.script)
        for call in calls:
            if (call.folder, call.search_path) == (folder, path):
                mentions.add_command(call.command)
        files |= {*mentions.files, *(home for home in mentions.search_path if not _leads_inside(tree.root, home))}
        folders |= {*tool_folders(mentions), *outer_folders(tree.root, mentions)}
    targets = {path: os.path.realpath(path).removeprefix(f"{tree.root}/") for path in files}
    unseen = [path for path, target in targets.items() if not _git_shows(target, index, now)]
    found = Surroundings(sorted(unseen), sorted(folders))
    return found.replace(digest=_digest(tree, found))


def unchanged(tree: WorkTree, then: Surroundings | None) -> bool:
    return then is not None and then.digest != "" and then.digest == _digest(tree, then)


def _digest(tree: WorkTree, watched: Surroundings) -> str:
    try:
        listed = ignored(tree)
    except GitError:
        return ""
    dependencies = dependency_folders(tree.root, listed)
    others = {f"{tree.root}/{path}" for path in listed if not is_by_product(path)} - set(dependencies)
    folders = set(filter(os.path.isdir, others))
    script = os.fsdecode(read_or_empty(tree.script))
    parts = [
        environment_digest(named=[name for name in os.environ if f"${name}" in script or f"${{{name}" in script]),
        installed.of_files([*watched.files, *(others - folders)]),
        installed.of_folders(watched.folders, BUDGET // 10),
        installed.of_folders(dependencies, BUDGET),
        installed.of_folders(folders, BUDGET),
    ]
    return digest(" ".join(parts))


def _git_shows(path: str, index: str, now: Snapshot) -> bool:
    return not path.startswith("/") and (path in now.files or f"\t{path}\0" in index)


def _is_passing(name: str, value: str) -> bool:
    if name in ("LANG", "LC_ALL"):  # a host forces a UTF-8 locale on the agent's shell
        return value.upper().endswith(("UTF-8", "UTF8"))
    return name in _PASSING or name.startswith(_PASSING_PREFIXES)


def _leads_inside(root: str, path: str) -> bool:
    return f"{os.path.realpath(path)}/".startswith(f"{root}/")
