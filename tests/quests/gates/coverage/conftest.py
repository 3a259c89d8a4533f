from textwrap import dedent

import pytest

from prove_it.quests.gates.contract import Context, Submission
from prove_it.quests.gates.coverage import GATE


class Project:
    def __init__(self, repo):
        self.repo, self.root = repo, repo.root

    def write(self, files):
        self.repo.write({name: text and dedent(text) for name, text in files.items()})

    def scan(self, files=None, source="shop", timeout=120, proven="keep", **settings):
        self.write(files or {})
        self.context = Context(self.root, GATE.configure(settings | {"proven": proven}, self.root), timeout)
        self.items = {item.text: item for item in GATE.items(self.root / source, self.context)}
        return list(self.items)

    def submit(self, name, tests="tests/test_it.py", cwd="."):
        (item,) = [item for text, item in self.items.items() if text.endswith(f"::{name}")]
        verdict = GATE.check(item, Submission({"tests": tests}, self.root / cwd), self.context)
        self.facts = " ".join(map(str, verdict.facts))
        return f"{verdict.verdict} {verdict.rule}".strip()


@pytest.fixture
def project(repo, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # halves the time of each run
    return Project(repo)
