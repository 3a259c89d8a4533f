"""How commands offer and colour their output."""

import os

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def coloured(text: str, colour: str | None, bold: bool | None = None) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold)
