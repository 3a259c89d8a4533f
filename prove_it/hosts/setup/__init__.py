"""The part of each host that `init`, `uninstall` and `doctor` use. The hook never imports it."""

import importlib

from prove_it.hosts.setup.contract import Setup
from prove_it.hosts.table import row


def setup(name: str) -> Setup:
    module: Setup = importlib.import_module(f"prove_it.hosts.{row(name).name}.setup")
    return module
