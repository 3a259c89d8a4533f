"""A user's own gate: any command that reads JSON and answers with its exit code."""

from __future__ import annotations

import json
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.text import plain
from prove_it.quests.gates.contract import Context, Guide, Item, Options, Rule, Submission, Verdict
from prove_it.quests.process import Finished, run_command
from prove_it.quests.validation import GATE_REPLY, validated
from prove_it.ratchet import FAIL, PASS, REVIEW, Fact

VERDICTS: dict[int | None, str] = {0: PASS, 1: FAIL, 3: REVIEW}
BROKEN = "the gate is broken, so no try was spent"
TAIL = 450  # characters of each stream; both fit in one Fact


class CommandGate:
    def __init__(self, command: str, directory: Path) -> None:
        self.command, self.directory = command, directory

    def configure(self, settings: dict[str, str], root: Path) -> Options:
        return dict(settings)

    def guide(self, options: Options) -> Guide:
        rules = [
            Rule("exit-1", FAIL, "The gate command does not exit 1."),
            Rule("exit-3", REVIEW, "The gate command does not exit 3."),
        ]
        return Guide("Do the work for this item, then submit your answer to the gate.", rules=rules)

    def items(self, source: Path, context: Context) -> None:
        return None

    def check(self, item: Item, submission: Submission, context: Context) -> Verdict:
        request = {
            "item": item.text,
            "submission": submission.fields,
            "columns": item.columns,
            "options": context.options,
            "cwd": str(submission.cwd),
        }
        finished = run_command(self.command, request, self.directory, context.timeout)
        verdict, reply = self._verdict(finished, context.timeout), _reply(finished.stdout)
        facts = [Fact(**fact) for fact in reply.get("facts") or []]
        if verdict == PASS:
            if reply.get("verdict", "").upper() in (FAIL, REVIEW):
                raise Refusal(f"{BROKEN}: it printed the verdict {reply['verdict']} but exited 0. Have it exit 1 or 3")
            return Verdict(PASS, facts)
        facts = facts or [Fact("gate", "exit 0", _ending(finished.replace(stdout="") if reply else finished))]
        return Verdict(verdict, facts, reply.get("rule") or f"exit-{finished.exit_code}")

    def _verdict(self, finished: Finished, timeout: float) -> str:
        if finished.exit_code is None:
            raise Refusal(
                f"{BROKEN}: `{self.command}` passed its time limit of {timeout:g} s. "
                "A person can raise it with: prove-it quest scan SOURCE --timeout SECONDS --change-gate"
            )
        if finished.exit_code not in VERDICTS:
            raise Refusal(f"{BROKEN}: `{self.command}` must exit 0, 1 or 3, but gave {_ending(finished)}")
        return VERDICTS[finished.exit_code]


def _reply(stdout: str) -> Options:
    """The JSON object that starts a line and holds the Facts, or else starts the output. All other text is a log."""
    facts_at = max(stdout.rfind('"facts"'), 0)
    text = stdout[stdout.rfind("\n{", 0, facts_at) + 1 :].lstrip()
    if not text.startswith("{"):
        return {}
    shape = '{"facts": [{"field": ..., "expected": ..., "actual": ...}]}'
    complaint = f"{BROKEN}: its Facts are unreadable ({{}}). Have it print {shape}"
    try:
        found, _ = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError) as error:
        if facts_at:
            raise Refusal(complaint.replace("{}", str(error), 1)) from None
        return {}
    reply: Options = validated(GATE_REPLY, found, complaint)
    return reply


def _ending(finished: Finished) -> str:
    """The exit code, and the last words of each stream."""
    from prove_it.base.redact import redact

    code = finished.exit_code or 0
    ending = f"signal {-code}" if code < 0 else f"exit {code}"
    # Redacted before the last cut: half a secret is no longer recognised.
    tails = (redact(plain(stream[-20_000:])).rstrip()[-TAIL:] for stream in (finished.stdout, finished.stderr))
    last_words = " ".join(word for tail in tails for word in tail.split())
    return f"{ending}: {last_words}" if last_words else ending
