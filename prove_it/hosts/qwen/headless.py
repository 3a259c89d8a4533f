"""Qwen Code without its screen."""

from prove_it.hosts.headless import Headless


def headless() -> Headless:
    return Headless(
        command=(
            *("qwen", "--allowed-tools", "run_shell_command(prove-it)", "--approval-mode", "auto-edit"),
            *("--output-format", "stream-json"),
        ),
        error=lambda record: record.get("type") == "result" and record.get("is_error") and record.get("error"),
    )
