import json

from hypothesis import given
from hypothesis import strategies as st

from prove_it.hosts.setup import jsonc

GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", '/* NOTE ," ] */', ' // NOTE } "\n'])
VALUES = st.sampled_from([1, None, "a // b", '/* \\" */', [], {}, [{"x": [1, 2]}]])


@st.composite
def documents(draw, min_size=0):
    data = draw(st.dictionaries(st.sampled_from("abcd"), VALUES, min_size=min_size))
    members = ["".join(draw(GAPS) + part for part in (f'"{key}"', ":", json.dumps(data[key]), "")) for key in data]
    return f"{draw(GAPS)}{{{','.join(members)}{draw(GAPS)}}}{draw(GAPS)}", data


def parse(text):
    return json.loads(jsonc.without_comments(text))


@given(documents(), VALUES)
def test_append_then_delete_changes_only_white_space(document, value):
    text, data = document
    longer = jsonc.append(text, [], value, "new")
    assert parse(longer) == data | {"new": value}
    restored = jsonc.delete(longer, ["new"])
    assert parse(restored) == data and "".join(restored.split()) == "".join(text.split())


@given(documents(min_size=1), st.data())
def test_any_member_can_be_replaced_or_deleted(document, choices):
    text, data = document
    key = choices.draw(st.sampled_from(sorted(data)))
    assert parse(jsonc.replace(text, [key], {"k": [1]})) == data | {key: {"k": [1]}}
    assert parse(jsonc.delete(text, [key])) == {name: data[name] for name in data if name != key}


def test_the_files_own_layout_is_followed():
    text = '{\r\n\t"a": [\r\n\t\t1 // one\r\n\t]\r\n}'
    assert jsonc.append(text, ["a"], 2) == '{\r\n\t"a": [\r\n\t\t1, // one\r\n\t\t2\r\n\t]\r\n}'
