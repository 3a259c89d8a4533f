"""Time to a verdict over a project's real commits, against running its whole script each time."""

import tempfile
from pathlib import Path

from benchmarks.hook import OURS
from benchmarks.rig import PROVE_IT, Rig, row


def main(project: Path, script: Path, commits: int = 40) -> None:
    """`script` is a verify.sh for `project`, with `--inputs` and `--parallel` declared; its tools must be on PATH."""
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder))
        rig.sh(f"git clone -q '{project.resolve()}' .")
        series = rig.sh(f"git rev-list --first-parent --reverse -n {commits + 1} HEAD").split()
        rig.sh(f"git checkout -q {series[0]} && echo /verify.sh >> .git/info/exclude")
        rig.arm(script.read_text())
        rig.time([PROVE_IT, "run"], codes=(0, 1))
        print(f"{len(series) - 1} commits of {project.name}, each made as one turn's edit")
        for label, agent_runs in (("the hook", False), ("the hook, after the agent's own `prove-it run`", True)):
            rig.environment["PROVE_IT_STATE_DIR"] = f"{folder}/state-{agent_runs}"
            whole, ours, red = walk(rig, series, agent_runs)
            row(f"the whole script ({red} red)", whole, whole, "the script")
            row(label, ours, whole, "the script")


def walk(rig: Rig, series: list[str], agent_runs: bool) -> tuple[float, float, int]:
    whole, ours, red = 0.0, 0.0, 0
    rig.sh(f"git checkout -q {series[0]}")
    rig.event(OURS, "SessionStart")
    rig.time([PROVE_IT, "run"], codes=(0, 1))
    for commit in series[1:]:
        rig.event(OURS, "UserPromptSubmit")
        rig.sh(f"git read-tree -u --reset {commit}")
        whole += rig.time(["./verify.sh"], codes=tuple(range(256)))
        failed = rig.last.returncode != 0
        if agent_runs:
            rig.time([PROVE_IT, "run"], codes=(0, 1))
        ours += rig.event(OURS, "Stop", quiet=False)
        if failed != ("verify.sh failed" in rig.last.stdout):
            raise SystemExit(f"at {commit} the hook and the script disagree: {rig.last.stdout}")
        red += failed
        rig.sh(f"git reset -q --soft {commit}")
    return whole / (len(series) - 1), ours / (len(series) - 1), red
