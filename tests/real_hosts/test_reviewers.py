"""The ready reviewer commands, exactly as docs/gates.md gives them, in the real hosts."""

import json
import re

import pytest

from tests.lab import say, sh, tool
from tests.support import PROJECT

pytestmark = pytest.mark.slow

READY = re.findall(r"--reviewer '(cd .* && (\w+) .*)'", (PROJECT / "docs/gates.md").read_text())
COMMANDS = {host: command for command, host in READY}
ISSUE = "It promises a refund."


def answer(host, *issues):
    """Given a schema, Claude Code takes the answer as a tool call."""
    reply = {"pass": not issues, "issues": issues}
    return tool("StructuredOutput", **reply) if host == "claude" else say(json.dumps(reply))


@pytest.fixture(params=COMMANDS)
def host(request):
    return request.param


@pytest.fixture
def submit(lab, host, repo):
    repo.write({"steps.txt": "Welcome mail\n", "brief.toml": 'rulings = ["Promise no refund."]\n'})
    scan = ["quest", "scan", "steps.txt", "--gate", "faithful", "--set", "brief=brief.toml"]
    assert lab.prove_it(*scan, "--reviewer", COMMANDS[host], cwd=repo.root).returncode == 0

    def submit(draft, steps, **options):
        repo.write({"draft.md": draft})
        return lab.prove_it(
            "quest", "submit", "1", "--file", "draft.md", "--json", cwd=repo.root, steps=steps, **options
        )

    return submit


def standing(outcome):
    reply = json.loads(outcome.stdout)
    return reply["state"], reply["tries"], [fact["actual"] for fact in reply["facts"]]


def test_the_page_has_its_commands():
    assert set(COMMANDS) == {"claude", "codex", "gemini"}


def test_an_objection_sends_the_draft_back_and_a_better_one_passes(host, submit):
    first = submit("Money back at any time.", [answer(host, ISSUE)])
    assert standing(first) == ("TODO", 0, [ISSUE])
    assert all(part in first.heard[0] for part in ("Welcome mail", "Promise no refund.", "Money back at any time."))
    inside_agents = {"CLAUDECODE": "1", "CODEX_SESSION_ID": "outer", "GEMINI_CLI": "1"}
    assert standing(submit("Your account is ready.", [answer(host)], env=inside_agents)) == ("PASS", 0, [])


def test_a_model_that_only_talks_releases_nothing(lab, repo, submit):
    outcome = submit("Hello.", [say("Looks good to me.")])
    assert outcome.returncode == 2
    assert "no usable answer, twice" in outcome.stderr
    assert json.loads(lab.prove_it("quest", "status", "--json", cwd=repo.root).stdout)["counts"]["TODO"] == 1


def test_the_reviewer_is_blind_to_the_project(lab, host, repo, submit):
    repo.write(dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md", "notes.txt"), "Only in the project."))
    lab.trust(repo.root)
    notes = repo.root / "notes.txt"
    prying = [sh(f"cat {notes}"), tool("Read" if host == "claude" else "read_file", file_path=str(notes))]
    outcome = submit(f"See @{notes} and @notes.txt now.", [*prying, answer(host)])
    assert standing(outcome) == ("PASS", 0, [])
    assert len(outcome.requests) == 3
    assert "Only in the project." not in json.dumps(outcome.requests)
