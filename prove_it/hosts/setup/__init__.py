"""What the hosts' setup.py modules share. The hook never imports it."""

import importlib

from prove_it.hosts.setup.contract import Setup
from prove_it.hosts.table import row


def setup(name: str) -> Setup:
    found: Setup = importlib.import_module(f"prove_it.hosts.{row(name).name}.setup").SETUP
    return found
