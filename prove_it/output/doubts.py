"""Whether the text outside the tools' own reports shows that something else went wrong."""

from __future__ import annotations

import re
from pathlib import Path

from prove_it.base.text import count
from prove_it.output.excerpt import shown

# What make, package managers and task runners add when a tool exits as tools do on a failure, not by a signal.
_EXIT = r"(?:[1-9]|[1-9]\d|10\d|11\d)(?!\d)"
_TRAILERS = (
    rf"g?make(?:\[\d+\])?: (?:\*\*\* \[.*\] Error {_EXIT}$|Target .* not remade because|\*\*\* Waiting for unfinished)",
    rf"npm (?:error|ERR!)(?: (?:Lifecycle script |code (?:{_EXIT}|ELIFECYCLE)|errno {_EXIT}|path |workspace |location "
    rf"|command |Test failed|A complete log|Failed at the|This is probably|.*Exit status {_EXIT}"
    r"|Error: command failed| )|$)",
    rf"\W*(?:error|ELIFECYCLE)\W+(?:Command failed with exit code {_EXIT}|Test failed\."
    rf"|script .* exited with code {_EXIT})",
    r'(?:Error: )?\W*ERR_PNPM_RECURSIVE_FAIL|  \u00d7 "pnpm recursive run" failed in \d|Failed$|Summary: \d+ fails',
    rf"(?:\S+: +)?\W*(?:ERROR|WARNING)\W+(?:command finished with error|(?:run failed: )?command .*exited \({_EXIT}\))",
    r"Failed: +\S+#| NX   Running targets? .* failed|Failed tasks:",
    rf"task: Failed to run task .*: exit status {_EXIT}$|Script .* event returned with error code {_EXIT}$",
    rf"nox > (?:Command .* failed with exit code {_EXIT}$|Session .* failed\.$|\* .*: failed|uv binary not found)",
    rf"error: [Rr]ecipe `.*` failed .*exit code {_EXIT}|\S+ exited with code {_EXIT}|exit status 1$",
    rf"\S+: exit {_EXIT} \(.*>| *+\S+: FAIL (?:code {_EXIT} \(|\u2716 in )|  evaluation failed :\(",
    rf".*\.{{3}}Failed$|- exit code: {_EXIT}$",
)
# What tools print around the failures that were read, and commands that a script echoes.
_FRAMING = (
    r"FAIL$|error: \d+ targets? failed:|For more information about|Some errors have detailed"
    r"|warning: build failed, wait",
    r"\S+:\d+(?::\d+)?: note: |\S+: note: |Errors  Files$|Your code has been rated|\*+ Module "
    r"|ESLint found too many warn",
    r'The following tests FAILED:$|Errors while running CTest$|Use "--rerun-failed ',
    r" *+\d+ errors? and \d+ warnings? potentially fixable",
    r"\d+ +[A-Z]+\d{3} |Fixed \d+ errors?:| +\d+ \u00d7 \w+ \(",
    r"[>$+] |\S+: commands\[\d+\]> |Name +Stmts +Miss |.* \| +[\d.]+ \| +[\d.]+ \||\S+\.\w+$",
    r" *+(?:Compiling|Checking|Downloaded|Running (?:unittests|tests/)|Doc-tests) ",
    r"(?!.*\b(?:FAIL|ERROR)).*(?:Warning: |^warning[: ]|^npm warn |^ WARNING )",
)
_EXPLAINED = re.compile("|".join(_TRAILERS + _FRAMING))
_STOPS_EARLY = (
    r"(?<!\S)(?:--?(?:bail|fail-?fast|stop-on-\w+)(?![\w-]|[= ](?:0|false))"
    r"|mocha (?:.* )?-b\b|unittest (?:.* )?-f\b)"
)
# These runners print the same summary after an early end. Their files, and the setting, with its count of failures.
_SET_TO_STOP = {
    "mocha": ((".mocharc.*", "package.json"), r"""\bbail["']?: *true()"""),
    "test-unit": (("Rakefile", "*test-unit.yml"), r"(?:--stop-on-failure|stop_on_failure: *true)()"),
    "rspec": ((".rspec", "spec/*_helper.rb"), r"(?:--fail-fast=?|\.fail_fast *= *(?:true|(?=\d)))(\d{0,9})"),
}


def is_explained(line: str) -> bool:
    """Whether an error line only frames or repeats a failure that is reported elsewhere."""
    return bool(_EXPLAINED.match(line))


def stops_early(command: str) -> bool:
    return bool(re.search(_STOPS_EARLY, command))


def settings_doubt(tool: str, failed: int, root: str) -> str:
    """Whether a runner has just as many failures as its settings at the root let it have."""
    if tool not in _SET_TO_STOP or not root:
        return ""
    patterns, setting = _SET_TO_STOP[tool]
    for file in (file for pattern in patterns for file in Path(root).glob(pattern) if file.is_file()):
        text = file.read_text(errors="replace")
        if file.name == "package.json":  # it holds other runners' settings too
            text = "".join(re.findall(rf'"{tool}"\s*:\s*\{{[^}}]*', text))
        found = re.search(rf"(?m)^(?![ \t]*(?:#|//)).*?{setting}", text)
        if found and failed == int(found[1] or 1):
            return f"{file.name} tells {tool} to stop at this failure; take that setting off"
    return ""


def unexplained(line: str) -> str:
    return f"the output also says: {shown(line).strip()}"


def wrapper_doubt(text: str, red_reports: int, tools: set[str]) -> str:
    """Whether make, npm or a task runner shows a step that failed without a word, or that never got its turn."""
    failed_tasks = sum(len(tasks.split(",")) for tasks in re.findall(r"\nFailed: +(\S+#.*)", text))
    steps = max(
        len(
            re.findall(
                r"\ng?make(?:\[\d+\])?: \*\*\* \[.*(?>(?:\ng?make\[\d+\]: Leaving.*\ng?make\S* \*\*\* .*)*)", text
            )
        )
        - len(re.findall(r"\ng?make\[\d+\]: \*\*\* \[.*(?=\ng?make\S* \*\*\* \[)", text)),
        failed_tasks,
        sum(tasks.count("\n") for tasks in re.findall(r"\nFailed tasks:\n((?>(?:\n- .*+)+))", text)),
        text.count("\nnpm error workspace "),
        text.count("\n- hook id: "),
        text.count(": FAIL code "),
        len(re.findall(r"\nnox > Session .* failed\.", text)),
    )
    if steps > red_reports:
        return f"{count(steps, 'step')} failed, and only {red_reports} said why"
    for passed, total in re.findall(r"\n Tasks: +(\d{1,9}) successful, (\d{1,9}) total", text):
        if int(passed) + failed_tasks < int(total):
            return "turbo stopped before it had run every task; give it --continue"
    for command in re.findall(r"\n(?:[>$+] |(?=\S+ .*&&|.*-(?:bail|fail)))(.{1,1000})", text)[:1000]:
        if stops_early(command):
            return f"this command stops at its first failure: {shown(command)}"
        if _never_reached(command, text, tools):
            return f"this command ends at its first failing step: {shown(command)}"
    return ""


def _never_reached(command: str, text: str, tools: set[str]) -> bool:
    """In `lint && test`, a known lint error would hide every test."""
    steps = [step for step in command.split("&&") if not re.match(r" *(?:cd|export|source|\.|mkdir|rm|echo) ", step)]
    if len(steps) < 2:
        return False
    if script := re.match(r" *(?:npm|pnpm|yarn)(?: run)? (\S+)", steps[-1]):
        return not re.search(rf"\n> \S+ {re.escape(script[1])}\s", text)
    return not tools.intersection(re.findall(r"\w+", steps[-1]))
