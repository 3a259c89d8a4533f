"""A Diff between two dictionaries, so that tables of cases run without a process each. test_audit.py uses real git."""

import re

from prove_it import rules as weakening


class Trees:
    def __init__(self, before, after):
        self.before, self.after = before, after
        self.old, self.new = before.get, after.get
        self.paths = sorted(path for path in before | after if before.get(path) != after.get(path))

        self.earlier = []

    def too_large(self, path):
        return False

    def files(self):
        return list(self.after)

    def mentions(self, word):
        return [path for path, text in self.after.items() if re.search(rf"\b{re.escape(word)}\b", text)]


def edited(tree, *edits):
    """Each edit is (path, old, new) to replace text, (path, text) to write a file, or (path,) to remove it."""
    tree = dict(tree)
    for path, *texts in edits:
        if len(texts) == 2:
            assert texts[0] in tree[path], f"{texts[0]!r} is not in {path}"
            tree[path] = tree[path].replace(*texts, 1)
        elif texts:
            tree[path] = texts[0]
        else:
            del tree[path]
    return tree


def examined(tree, *edits, evidence=None):
    return weakening.examine(Trees(tree, edited(tree, *edits)), evidence)


def heard(tree, *edits, evidence=None):
    """The rules with a finding, or else those with a notice. Any edit of verify.sh has one, so that is left out."""
    review = examined(tree, *edits, evidence=evidence)
    notices = {f"notice {notice.rule}" for notice in review.notices if notice.field != "verify.sh"}
    return {finding.rule for finding in review.findings} or notices


def cases(table):
    """Arguments for parametrize, from {rule: {name: edit or list of edits}}. The rule None stands for silence."""
    rows = [(rule, name, edits) for rule, named in table.items() for name, edits in named.items()]
    return {
        "argnames": ("expected", "edits"),
        "argvalues": [({rule} - {None}, edits if isinstance(edits, list) else [edits]) for rule, _, edits in rows],
        "ids": [name for _, name, _ in rows],
    }
