"""Copilot CLI without its screen."""

from prove_it.hosts.headless import Headless


def headless() -> Headless:
    return Headless(
        command=(
            *("copilot", "--allow-tool=write", "--allow-tool=shell(prove-it:*)", "--disallow-temp-dir"),
            *("--output-format", "json"),
        ),
        error=lambda record: record.get("type") == "session.error" and record.get("data"),
    )
