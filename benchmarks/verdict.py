"""Time to a verdict over a project's real commits, against running its whole script each time."""

import shlex
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hook import OURS
from benchmarks.rig import PROVE_IT, Rig, row


def main(project: Path, script: Path, commits: int = 20) -> None:
    """`script` is a verify.sh for `project`. It must keep no cache, or whichever run comes second would gain."""
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        rig.sh(f"git clone -q {shlex.quote(str(project.resolve()))} .")
        first, *series = rig.sh(f"git rev-list --first-parent --reverse -n {commits + 1} HEAD").split()
        rig.sh(f"git checkout -q {first} && echo /verify.sh >> .git/info/exclude")
        rig.arm(script.read_text())
        for _ in sessions(rig):
            rig.time([PROVE_IT, "run"], codes=(0, 1))
            rig.event(OURS, "SessionStart")
        whole, alone, after_run = map(statistics.mean, zip(*(turn(rig, commit) for commit in series), strict=True))
        print(f"{len(series)} commits of {project.name}, each made as one turn's edit")
        row("the whole script", whole, whole, "the script")
        row("the hook", alone, whole, "the script")
        row("the hook, after the agent's own `prove-it run`", after_run, whole, "the script")


def sessions(rig: Rig) -> Iterator[bool]:
    """Two sessions with separate state: whether the agent runs the checks itself."""
    for agent_runs in (False, True):
        rig.environment["PROVE_IT_STATE_DIR"] = f"{rig.folder}/state-{agent_runs}"
        yield agent_runs


def turn(rig: Rig, commit: str) -> list[float]:
    for _ in sessions(rig):
        rig.event(OURS, "UserPromptSubmit")
    rig.sh(f"git read-tree -u --reset {commit}")
    times = [rig.time(["./verify.sh"], codes=tuple(range(256)))]
    failed = rig.last.returncode != 0
    for agent_runs in sessions(rig):
        if agent_runs:
            rig.time([PROVE_IT, "run"], codes=(0, 1))
        times.append(rig.event(OURS, "Stop", quiet=False))
        if failed != ("verify.sh failed" in rig.last.stdout):
            raise SystemExit(f"at {commit} the hook and the script disagree: {rig.last.stdout}")
    rig.sh(f"git reset -q --soft {commit}")
    print(f"  {commit[:8]} {'red' if failed else 'green':6}" + "".join(f"{t:8.2f} s" for t in times), flush=True)
    return times
