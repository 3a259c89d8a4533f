"""Codex without its screen."""

from prove_it.hosts.headless import Headless


def headless() -> Headless:
    return Headless(
        command=("codex", "exec", "--json", "--sandbox", "workspace-write", "--skip-git-repo-check"),
        error=lambda record: record.get("type") == "turn.failed" and record.get("error"),
    )
