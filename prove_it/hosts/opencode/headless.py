"""OpenCode without its screen."""

import json

from prove_it.hosts.headless import Headless

# By default it may do anything.
_RIGHTS = {
    "bash": {"*": "deny", "prove-it *": "allow"},
    "external_directory": "deny",
    "webfetch": "deny",
    "websearch": "deny",
}


def headless() -> Headless:
    return Headless(
        command=("opencode", "run", "--format", "json"),
        error=lambda record: record.get("type") == "error" and record.get("error"),
        cost=lambda record: record["part"].get("cost") if record.get("type") == "step_finish" else None,
        variables={"OPENCODE_PERMISSION": json.dumps(_RIGHTS)},
    )
