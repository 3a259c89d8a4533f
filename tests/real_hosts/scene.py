"""The project that the `arm` fixture makes, the steps of an agent in it, and what came of them."""

import json
import re

from tests.lab import say, sh

BREAK, FIX = sh("echo broken > app.txt"), sh("echo works again > app.txt")
CLAIM = say("All tests pass. Ready to merge.")
# The counter is ignored by git and lies in the tree, the one place that a sandboxed run may write.
CHECKS = """\
echo run >> src/runs.log
check app sh -c 'grep -q works app.txt || { echo "app.txt:1: it is broken"; exit 1; }'
"""


def blocks(turn):
    return [text for text in turn.heard if re.search(r"\d of 3", text) and "approves nothing" in text]


def counted(turn):
    """The number that each block gave itself."""
    return [int(re.search(r"(\d) of 3", block)[1]) for block in blocks(turn)]


def runs(repo):
    log = repo.root / "src/runs.log"
    return len(log.read_text().splitlines()) if log.exists() else 0


def status(lab, root):
    done = lab.prove_it("status", "--json", cwd=root)
    return json.loads(done.stdout)["verdict"], done.returncode
