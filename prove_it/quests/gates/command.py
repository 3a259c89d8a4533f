"""A user's own gate: any command that reads JSON and answers with its exit code."""

from __future__ import annotations

from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.text import one_line
from prove_it.quests.gates.contract import Context, Guide, Item, Options, Rule, Submission, Verdict
from prove_it.quests.process import MAX_OUTPUT, Finished, run_command
from prove_it.quests.validation import GATE_REPLY, validated
from prove_it.ratchet import FAIL, PASS, REVIEW, Fact

VERDICTS: dict[int | None, str] = {0: PASS, 1: FAIL, 3: REVIEW}
BROKEN = "the gate is broken, so no try was spent"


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
        verdict, reply = self._verdict(finished, context.timeout), self._reply(finished)
        facts = [Fact(**fact) for fact in reply.get("facts", [])]
        if verdict == PASS:
            return Verdict(PASS, facts)
        facts = facts or [Fact("gate", "exit 0", _ending(finished))]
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

    def _reply(self, finished: Finished) -> Options:
        rule = 'It may print only {"facts": [{"field", "expected", "actual"}]}; send all else to stderr'
        if finished.clipped:
            raise Refusal(f"{BROKEN}: it printed more than {MAX_OUTPUT >> 20} MB. {rule}")
        complaint = f"{BROKEN}: its output is unreadable ({{}}): {one_line(finished.stdout[:1000])!r}. {rule}"
        reply: Options = validated(GATE_REPLY, finished.stdout.strip() or "{}", complaint)
        return reply


def _ending(finished: Finished) -> str:
    code = finished.exit_code or 0
    last_words = one_line(finished.stderr.rstrip()[-300:], 300)
    return (f"signal {-code}" if code < 0 else f"exit {code}") + (f": {last_words}" if last_words else "")
