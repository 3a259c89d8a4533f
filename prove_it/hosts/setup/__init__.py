"""The part of each host that `init`, `uninstall` and `doctor` use. The hook never imports it."""

import importlib

from prove_it.hosts import adapter
from prove_it.hosts.setup.contract import Setup


def setup(name: str) -> Setup:
    adapter(name)  # refuses an unknown name
    module: Setup = importlib.import_module(f"{__name__}.{name}")
    return module
