from pathlib import Path

import pytest


@pytest.fixture
def captured():
    """The output of real tools, by name; capture.sh says how each was run."""
    return lambda name: (Path(__file__).with_name("captured") / f"{name}.txt").read_bytes()


@pytest.fixture
def log(tmp_path):
    """Writes its arguments, text or bytes, to one file and gives the path."""

    def write(*parts):
        path = tmp_path / "output.log"
        path.write_bytes(b"".join(part.encode() if isinstance(part, str) else part for part in parts))
        return str(path)

    return write
