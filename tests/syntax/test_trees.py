import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it.syntax import documents, trees

LINES = st.lists(
    st.sampled_from(["def é():\n", "    a = 'b'\n", "    return (1,\n 2)\n", "\n", "x(", '"""']), max_size=8
)


@settings(max_examples=100, derandomize=True)
@given(LINES, LINES)
def test_parsing_only_the_difference_gives_the_same_tree(before, after):
    def read(root):
        return [(node.type, node.text, node.start_point) for node in trees.walk(root)]

    first = trees.parse("python", "".join(before), like="a.py")
    second = trees.parse("python", "".join(after), like="a.py")
    assert read(first) == read(trees.parse("python", "".join(before)))
    assert read(second) == read(trees.parse("python", "".join(after)))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.toml", '[a]\nb = ["x y"]\n'),
        ("a.ini", "[a]\nb =\n  x y  # why\n"),
        ("a.yml", "a:\n  b: >-\n    x\n    y\n"),
        ("a.json", '\ufeff{"a": {"b": "x y",}, // why\r\n}'),
        ("a.config.js", "export default { a: { b: ['x y'] } }"),
    ],
)
def test_every_format_gives_the_same_keys(path, text):
    assert documents.flatten(path, text)["a.b"] == ["x y"]


def test_yaml_whose_aliases_multiply_is_refused():
    levels = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    with pytest.raises(documents.Unparsable, match="100,000 values"):
        documents.flatten("a.yml", f"k0: &k0 x\n{levels}")
