"""Gemini CLI without its screen."""

from prove_it.hosts.headless import Headless

HEADLESS = Headless(
    command=(
        *("gemini", "--allowed-tools", "run_shell_command(prove-it)", "--approval-mode", "auto_edit"),
        *("--output-format", "stream-json"),
    ),
    error=lambda record: record.get("type") == "result" and record.get("error"),
)
