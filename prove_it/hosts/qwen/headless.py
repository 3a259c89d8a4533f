"""Qwen Code without its screen."""

from prove_it.hosts.headless import Headless

# Its `auto-edit` mode would allow an edit anywhere on the machine.
_RIGHTS = ("run_shell_command(prove-it)", "edit(./**)", "write_file(./**)")


def headless() -> Headless:
    return Headless(
        command=("qwen", "--allowed-tools", *_RIGHTS, "--approval-mode", "default", "--output-format", "stream-json"),
        error=lambda record: record.get("type") == "result" and record.get("is_error") and record.get("error"),
    )
