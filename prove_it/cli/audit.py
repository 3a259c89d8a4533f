"""prove-it audit"""

import json
import os

import click

from prove_it.base.text import count, one_line
from prove_it.cli.style import json_option


@click.command("audit")
@click.argument("revisions", metavar="RANGE")
@click.option("--each", is_flag=True, help="Judge every commit on its own.")
@json_option
def command(revisions: str, each: bool, as_json: bool) -> None:
    """Look for weakened tests and checks in commits.

    RANGE, such as main..HEAD, is judged as one change from its merge base. A single revision is judged against its
    parent, or with --each along with all its ancestors, as in git log. Exits 0 without findings and 3 with some.
    """
    from prove_it.audit import audit

    results = audit(os.getcwd(), revisions, each)
    total = sum(len(result.findings) for result in results)
    if as_json:
        keys = ("rule", "field", "expected", "actual")
        commits = [
            {"commit": result.commit, "findings": [{key: vars(one)[key] for key in keys} for one in result.findings]}
            for result in results
        ]
        click.echo(json.dumps({"commits": commits}))
    else:
        for result in results:
            if result.findings:
                click.echo(
                    "\n  ".join([f"{result.commit[:12]} {one_line(result.subject)}", *map(str, result.findings)])
                )
        scope = count(len(results), "commit") if each else one_line(revisions)
        click.echo(f"{count(total, 'finding') if total else 'No findings'} in {scope}.")
    if total:
        raise click.exceptions.Exit(3)
