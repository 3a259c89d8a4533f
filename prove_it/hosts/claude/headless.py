"""Claude Code without its screen."""

from prove_it.hosts.headless import Headless


def headless() -> Headless:
    return Headless(
        command=(
            *("claude", "--print", "--allowedTools", "Bash(prove-it:*)", "--permission-mode", "acceptEdits"),
            *("--verbose", "--output-format", "stream-json"),
        ),
        error=lambda record: record.get("type") == "result" and record.get("is_error") and record.get("result"),
        cost=lambda record: record.get("total_cost_usd"),
    )
