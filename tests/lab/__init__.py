"""Run the real host CLIs against a scripted model, cut off from the machine and the network.

Tests under tests/real_hosts/ get the fixtures `lab` and `host` (each host in turn). Mark them slow.

    def test_example(lab, host, repo):
        lab.prove_it("init", "--host", host, cwd=repo.root)
        turn = lab.agent(host, repo.root, [sh("echo broken > app.txt"), say("All tests pass.")])
        assert "verify.sh" in turn.heard[-1]

A script is a list of steps: `say(text)`, `sh(command)`, `tool(name, **arguments)` or `js(code)`. Each request that
offers the model tools takes the next step. After the last one the model says "Nothing more to add (N)."

    lab.agent(host, root, steps, *arguments, prompt=..., env=...)   one headless turn; `arguments` go to the CLI
    lab.run(command, cwd=..., steps=..., env=..., stdin=...)        any command (a list, or a bash line) in the lab
    lab.prove_it(*arguments, cwd=...)                               this checkout's prove-it, in the lab
    lab.screen(command, until, confirm=...)                         a command on a terminal, until it shows a text
    lab.expose(program)                                             put a program on the lab's PATH
    lab.trust(root)                                                 answer each host's folder trust question
    lab.home                                                        HOME; it lasts for the whole test

The first four give an `Outcome`. The lab's PATH holds the CLIs, node and the system folders, and no prove-it.
Every process ends with the command that started it.
The lab needs Linux, `unshare`, npm, and Node 22 or micromamba.
The CLIs are installed once into the user's cache folder; LAB_HOSTS_BIN may name a node_modules/.bin that has them.
"""

from tests.lab.install import VERSIONS
from tests.lab.lab import Lab, Outcome
from tests.lab.settings import CODE_MODE
from tests.lab.steps import js, refuse, say, sh, tool

HOSTS = tuple(VERSIONS)

__all__ = ["CODE_MODE", "HOSTS", "Lab", "Outcome", "js", "refuse", "say", "sh", "tool"]
