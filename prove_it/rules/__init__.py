"""Rules that notice a weakened gate. A rule's module is imported only when a file of its kind has changed."""

from __future__ import annotations

from prove_it.rules import paths
from prove_it.rules.contract import Evidence, Review

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from prove_it.output.contract import FailedTest
    from prove_it.rules.contract import Diff, Finding


def examine(diff: Diff, evidence: Evidence | None = None) -> Review:
    """What a change did to the checks. Raises ParsersMissing."""
    evasions = dodged(evidence.red_tests, diff, diff) if evidence and evidence.red_tests else []
    return Review(_distinct([*findings(diff), *evasions]), [], evasions)


def findings(diff: Diff) -> list[Finding]:
    """What the diff rules say of a change."""
    found: list[Finding] = []
    if any(paths.touches_tests(path, diff) for path in diff.paths):
        from prove_it.rules import suite_rules

        found += suite_rules.findings(diff)
    if any(paths.is_task_file(path) or paths.config_tool(path) for path in diff.paths):
        from prove_it.rules import runner_rules

        found += runner_rules.findings(diff)
    if any(map(paths.is_host_settings, diff.paths)):
        from prove_it.rules import hook_rules

        found += hook_rules.findings(diff)
    return _distinct(found)


def dodged(failed: list[FailedTest], since_red: Diff, protected: Diff) -> list[Finding]:
    """Tests from before the session that failed earlier this turn and are now deleted, skipped or deselected."""
    from prove_it.rules import dodging

    return _distinct(dodging.findings(failed, since_red, protected))


def bent(failed: list[FailedTest], commands: str, since_red: Diff, protected: Diff) -> list[Finding]:
    """Edits of a failing test, or of what verify.sh (`commands`) runs, that turned red green with no source fix."""
    from prove_it.rules import bending

    return _distinct(bending.findings(failed, commands, since_red, protected))


def explained(protected: Diff) -> bool:
    """Whether removed code or honestly reshaped tests explain that fewer tests run, or more are skipped."""
    from prove_it.rules import suite_rules

    return suite_rules.explained(protected)


def _distinct(found: Iterable[Finding]) -> list[Finding]:
    return list({(finding.rule, finding.field): finding for finding in found}.values())
