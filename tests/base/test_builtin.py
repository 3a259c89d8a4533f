import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prove_it.base import builtin

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(VALUES)
def test_it_writes_and_reads_as_the_json_module_does(value):
    text = json.dumps(value)
    assert builtin.dumps(value) == text
    assert builtin.loads(f" {text}\n") == json.loads(text)


@pytest.mark.parametrize("text", ["", "{", "{} x", "[1,]", '"\n"', "[" * 100_000], ids=lambda text: text[:5])
def test_it_refuses_what_is_not_json(text):
    with pytest.raises(ValueError):
        builtin.loads(text)


def test_without_the_private_modules_the_public_ones_give_the_same():
    script = (
        "import hashlib, json, signal, sys\n"
        "sys.modules['_blake2'] = None\n"
        "from prove_it.base import builtin\n"
        "assert builtin.signal is signal\n"
        "print(builtin.dumps(builtin.loads(' [1, null]')), builtin.digest('x'))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == f"[1, null] {builtin.digest('x')}\n"
