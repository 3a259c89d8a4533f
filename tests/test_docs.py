"""The examples run, the links lead somewhere, and the command reference is the program's own help.

`python -m tests.test_docs` writes the reference anew.
"""

import re
import subprocess

import click
import pytest

from prove_it.cli import cli
from tests.support import PROJECT

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])
REFERENCE = PROJECT / "docs/commands.md"
INTRODUCTION = """# Commands

This page is generated from the program's help. Exit code 2 is always a refusal: bad usage or input, nothing changed,
and one message that names the cause and the fix.

For completion in zsh, add `eval "$(_PROVE_IT_COMPLETE=zsh_source prove-it)"` to `~/.zshrc`, below
`autoload -Uz compinit && compinit`. In `~/.bashrc`, use `bash_source`; that takes bash 4.4 or later, and macOS has 3.2.

`NO_COLOR` turns colours off.
"""


def examples(page):
    return re.findall(r"(?ms)^```sh\n(.*?)^```$", page.read_text())


def sections(command, name, parent=None):
    context = click.Context(command, info_name=name, parent=parent, terminal_width=100, max_content_width=100)
    text = re.sub(r"(\n\nOptions:)?\n +--help .*", "", command.get_help(context))
    text = text.partition("\n\nCommands:")[0]  # each has a section of its own
    yield f"\n## {context.command_path}\n\n```text\n{text}\n```\n"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from sections(command.get_command(context, child), child, context)


def reference():
    return INTRODUCTION + "".join(sections(cli, "prove-it"))


def test_the_command_reference_is_current():
    assert REFERENCE.read_text() == reference(), "run: python -m tests.test_docs"


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, repo):
    script = "\n".join(examples(page))
    options = {"cwd": repo.root, "stdin": subprocess.DEVNULL, "text": True, "timeout": 300}
    done = subprocess.run(["bash", "-ec", script], capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


if __name__ == "__main__":
    REFERENCE.write_text(reference())
