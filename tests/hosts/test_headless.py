"""tests/real_hosts/test_headless.py has what the real hosts print."""

import json

import pytest

from prove_it.base.errors import Refusal
from prove_it.hosts.headless import CRASH, NAMES, RATE_LIMIT, SIGNED_OUT, Ending, headless
from tests.support import Repo


@pytest.mark.parametrize("name", NAMES)
def test_no_command_bypasses_the_hosts_permissions(name):
    words = " ".join(headless(name).command)
    assert not any(flag in words for flag in ("yolo", "dangerously", "bypass", "allow-all", "--auto", "full-access"))


@pytest.mark.parametrize("name", NAMES)
def test_the_agents_own_words_are_no_trouble(name):
    stdout = json.dumps({"type": "message", "text": "I handled the 429 rate limit."}) + "\n[1]\nnot JSON"
    assert headless(name).read(0, stdout, "") == Ending()
    assert headless(name).read(1, stdout, "Warning: an API key is old\nSegmentation fault") == Ending(
        None, CRASH, "Segmentation fault"
    )


@pytest.mark.parametrize(
    ("said", "trouble"),
    [
        ("API Error: 429", RATE_LIMIT),
        ("You've hit your limit", RATE_LIMIT),
        ("Not logged in", SIGNED_OUT),
        ("[API Error: 402 Payment required.]", SIGNED_OUT),
        ("403 No access.", SIGNED_OUT),
        ("429 insufficient_quota", SIGNED_OUT),
    ],
)
def test_a_trouble_is_named_with_what_it_cost(said, trouble):
    result = {"type": "result", "is_error": True, "result": said, "total_cost_usd": 0.5}
    assert headless("claude").read(1, json.dumps(result), "") == Ending(0.5, trouble, said)


def test_a_worker_of_gemini_inherits_trust_and_gets_none_of_its_own(repo, home, monkeypatch):
    monkeypatch.chdir(repo.root)
    assert headless("gemini").variables == {}
    Repo(home).write({".gemini/trustedFolders.json": json.dumps({str(repo.root): "TRUST_FOLDER"})})
    assert headless("gemini").variables == {"GEMINI_CLI_TRUST_WORKSPACE": "true"}


def test_an_editor_is_refused():
    with pytest.raises(Refusal, match="cannot start Cursor"):
        headless("cursor")
