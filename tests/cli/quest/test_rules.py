import pytest

from prove_it.quests.gates import BUILT_IN


def test_a_lists_rules(project):
    shown = project.scan(["ant"], "--reviewer", "ask-a-model", "--set", "a=b").ok("rules")

    for line in ("Gate: ./gate.sh", "Options: a=b", "Reviewers: ask-a-model", "Pinned: gate.sh", "  reviewers  REVIEW"):
        assert line in shown


@pytest.mark.parametrize("gate", BUILT_IN)
def test_a_built_in_gates_rules_need_no_list(project, gate):
    rules = project.json("rules", "--gate", gate)["gates"][0]["rules"]

    assert "FAIL" in {rule["verdict"] for rule in rules}
    assert rules[0]["text"] in project.ok("rules", "--gate", gate)
