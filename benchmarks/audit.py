"""`prove-it audit --each` on a repository's last commits: its findings, its notices and its time against `git log -p`.

python -m benchmarks.audit [REPOSITORY]...
"""

import json
import subprocess
import sys
import time
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

COMMITS = 300
ROUNDS = 5


def git(repository: str, *arguments: str) -> str:
    return subprocess.run(["git", "-C", repository, *arguments], check=True, capture_output=True, text=True).stdout


def last_commits(repository: str) -> str:
    """The shortest range that holds COMMITS commits besides merges, or the whole history after its root."""
    line = git(repository, "rev-list", "--first-parent", "HEAD").split()

    def size(start: str) -> int:
        return int(git(repository, "rev-list", "--count", "--no-merges", f"{start}..HEAD"))

    return f"{line[min(bisect_left(line, COMMITS, key=size), len(line) - 1)]}..HEAD"


def timed(command: list[str], repository: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 3):
        raise SystemExit(f"{' '.join(command)} exited {done.returncode}")
    return time.perf_counter() - start, done.stdout


def row(repository: str) -> str:
    span = last_commits(repository)
    audit = [sys.executable, "-m", "prove_it", "audit", span, "--each", "--json"]
    rounds = [(timed(audit, repository), timed(["git", "log", "-p", span], repository)) for _ in range(ROUNDS)]
    ours, theirs = (min(pair[side][0] for pair in rounds) for side in (0, 1))
    plain = set(git(repository, "rev-list", "--no-merges", span).split())
    commits = json.loads(rounds[0][0][1])["commits"]
    findings, notices = (sum(bool(one[key]) for one in commits) / max(len(plain), 1) for key in ("findings", "notices"))
    name = Path(repository).resolve().name[:15]
    return f"{name:16}{len(plain):8}{findings:9.1%}{notices:8.1%}{ours:9.2f}{theirs:12.2f}{ours / theirs:7.1f}"


def main(repositories: Sequence[str] = ()) -> None:
    print(f"{'repository':16}{'commits':>8}{'finding':>9}{'notice':>8}{'audit s':>9}{'log -p s':>12}{'ratio':>7}")
    for repository in repositories or (".",):
        print(row(repository), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
