"""The gate's own commands, on a small and a large repository."""

import tempfile
from pathlib import Path

from benchmarks.hook import OURS
from benchmarks.rig import PROVE_IT, Rig, medians, row

COMMANDS = ("--help", "run", "status", "accept", "doctor", "init --host claude", "uninstall", "audit HEAD~1..HEAD")


def main(sizes: tuple[int, ...] = (200, 100_000), rounds: int = 5) -> None:
    for files in sizes:
        with tempfile.TemporaryDirectory() as folder:
            rig = Rig(Path(folder)).fill(files)
            rig.time([PROVE_IT, "init", "--host", "claude"])
            rig.event(OURS, "SessionStart")
            rig.edit()
            rig.sh("git commit -qam edit")
            rig.event(OURS, "Stop")
            # `uninstall` follows `init`, so each has work to do; `doctor` exits 1 here, as no host is installed.
            timers = {
                line: lambda r=rig, line=line: r.time([PROVE_IT, *line.split()], codes=(0, 1)) for line in COMMANDS
            }
            times = medians(rounds, floor=rig.floor, **timers)
            print(f"Commands, {files:,} files")
            for line in COMMANDS:
                row(f"prove-it {line}", times[line], times["floor"])


if __name__ == "__main__":
    main()
