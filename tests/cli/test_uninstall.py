import os

from prove_it.hosts import NAMES, wiring
from tests.support import prove_it


def test_only_what_is_ours_goes(repo):
    repo.commit({"verify.sh": "#!/bin/sh\n", ".claude/settings.json": '{\n  "model": "any"\n}\n', "sub/a": ""})
    wiring.install(repo.root, list(NAMES), user=False)
    done = prove_it("uninstall", repo.root / "sub")
    assert done.returncode == 0 and done.stdout.count("removed the hooks") == len(NAMES)
    assert repo.sh("git status --porcelain --ignored") == ""
    assert sorted(os.listdir(repo.root)) == [".claude", ".git", "sub", "verify.sh"]
    assert "prove-it" not in (repo.root / ".git/info/exclude").read_text()
    assert repo.prove_it("uninstall").stdout == f"No hook to remove in {repo.root}.\n"


def test_one_host_and_one_scope_at_a_time(repo, home):
    for user in (True, False):
        wiring.install(repo.root, ["codex", "gemini"], user)
    done = repo.prove_it("uninstall", "--host", "codex")
    assert f"still calls prove-it from {home}/.codex/hooks.json" in done.stdout
    repo.prove_it("uninstall", "--user")
    assert wiring.remaining(repo.root, list(NAMES)) == [("Gemini CLI", repo.root / ".gemini/settings.json")]


def test_a_damaged_file_is_refused_and_nothing_changes(repo):
    wiring.install(repo.root, list(NAMES), user=False)
    repo.commit({".gemini/settings.json": "{"})
    done = repo.prove_it("uninstall")
    assert done.returncode == 2 and ".gemini/settings.json cannot be read" in done.stderr
    assert repo.sh("git status --porcelain") == ""


def test_the_pre_push_gate_goes_when_git_is_named_or_no_host_is(repo):
    repo.commit({"verify.sh": "#!/bin/sh\ntest -f verify.sh\n"}).prove_it("init", "--host", "git")
    assert "only a push is gated" in repo.prove_it("doctor").stdout
    assert "No hook to remove" in repo.prove_it("uninstall", "--host", "claude").stdout
    assert "removed the pre-push gate" in repo.prove_it("uninstall").stdout
    assert not (repo.root / ".git/hooks/pre-push").exists()
