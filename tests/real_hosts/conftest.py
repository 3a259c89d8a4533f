import sys

import pytest

from tests.lab import HOSTS, Lab
from tests.real_hosts.scene import CHECKS


@pytest.fixture
def lab(tmp_path):
    """See tests/lab/__init__.py."""
    if sys.platform != "linux":
        pytest.skip("the lab needs Linux namespaces")
    return Lab(tmp_path / "lab")


@pytest.fixture(params=HOSTS)
def host(request):
    return request.param


@pytest.fixture
def arm(lab, repo):
    """Runs `init` for a host, and gives verify.sh a check of app.txt."""

    def arm(host, *options):
        repo.commit({"app.txt": "works\n", "src/keep": "", ".gitignore": "runs.log\n.claude/worktrees/\n"})
        done = lab.prove_it("init", "--host", host, *options, cwd=repo.root)
        assert done.returncode == 0, done
        repo.commit({"verify.sh": (repo.root / "verify.sh").read_text() + CHECKS})

    return arm
