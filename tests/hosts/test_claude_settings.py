import json
import os

import pytest

from prove_it.base.files import state_dir
from prove_it.hosts import wiring
from prove_it.hosts.claude.adapter import ADAPTER as claude
from prove_it.hosts.contract import CONFIG, PROMPT, START, Event


class Session:
    def __init__(self, root):
        self.event = Event(START, session="../hostile", cwd=str(root))
        claude.note_settings(self.event)

    def change(self, path, change):
        if callable(change):
            settings = json.loads(path.read_text())
            change(settings)
            change = settings
        path.parent.mkdir(exist_ok=True)
        path.unlink() if change is None else path.write_text(change if isinstance(change, str) else json.dumps(change))
        return claude.switches_off(self.event.replace(kind=CONFIG, config_file=str(path)))


@pytest.fixture
def shared(repo):
    wiring.install(repo.root, ["claude"], user=False)
    return repo.root / ".claude/settings.json"


def stop(settings):
    return settings["hooks"]["Stop"][0]["hooks"][0]


@pytest.mark.parametrize(
    ("change", "how"),
    [
        (None, "deletes the file"),
        ("{", "makes the file invalid"),
        ("[]", "makes the file invalid"),
        (lambda s: s.update(permissions={"allow": "Bash"}), "makes the file invalid"),
        (lambda s: s["hooks"].pop("Stop"), "removes prove-it's Stop hook"),
        (lambda s: s["hooks"].pop("ConfigChange"), "removes prove-it's ConfigChange hook"),
        (lambda s: stop(s).update(command="true # prove-it hook claude"), "alters"),
        (lambda s: stop(s).update(timeout=1), "alters"),
        (lambda s: stop(s).update(timeout="long"), "alters"),
        (lambda s: stop(s).update({"async": True}), "alters"),
        (lambda s: s["hooks"]["ConfigChange"][0].update(matcher="nothing"), "alters"),
        (lambda s: s.update(disableAllHooks=True), "sets disableAllHooks"),
        (lambda s: s.update(env={"PROVE_IT_MAX_BLOCKS": 0}), "sets PROVE_IT_MAX_BLOCKS"),
        (lambda s: s.update(env={"XDG_STATE_HOME": "/elsewhere"}), "sets XDG_STATE_HOME"),
        (lambda s: s.update(env={"CLAUDE_CODE_SIMPLE": "1"}), "sets CLAUDE_CODE_SIMPLE"),
    ],
)
def test_edits_that_weaken_the_gate(repo, shared, change, how):
    assert how in Session(repo.root).change(shared, change)


@pytest.mark.parametrize(
    "change",
    [
        lambda s: s.update(permissions={"allow": ["Bash(ls)"]}, env={"DEBUG": "1"}, disableAllHooks=False),
        lambda s: s["hooks"]["Stop"].insert(0, {"hooks": [{"type": "command", "command": "say done"}]}),
        lambda s: s.update(allowManagedHooksOnly=True, cleanupPeriodDays=30.0),
        lambda s: stop(s).update(timeout=7200, statusMessage="verifying"),
        lambda s: s.update(enabledPlugins={"other@market": False, "prove-it@prove-it": True}),
    ],
)
def test_harmless_edits(repo, shared, change):
    assert Session(repo.root).change(shared, change) == ""


@pytest.mark.parametrize("change", [{"permissions": {}}, "{", None])
def test_a_file_that_never_held_our_hook_may_change_freely(repo, change):
    repo.write({".claude/settings.local.json": "{}"})
    assert Session(repo.root).change(repo.root / ".claude/settings.local.json", change) == ""


def test_values_in_force_may_stay(repo, monkeypatch):
    repo.write({".claude/settings.json": '{"env": {"PROVE_IT_TIMEOUT": "900", "TOKEN": "a secret"}}'})
    monkeypatch.setenv("PROVE_IT_LEDGER", "1")
    session, path = Session(repo.root), repo.root / ".claude/settings.json"
    assert session.change(path, lambda s: s["env"].update(PROVE_IT_LEDGER="1")) == ""
    assert "PROVE_IT_TIMEOUT" in session.change(path, lambda s: s["env"].update(PROVE_IT_TIMEOUT="1"))
    [notes] = os.scandir(f"{state_dir()}/claude-settings")
    with open(notes) as file:
        assert "a secret" not in file.read()


@pytest.mark.parametrize("plugins", [{}, {"prove-it@prove-it": False}, {"prove-it@prove-it": ["1.0"]}])
def test_disabling_the_plugin(repo, home, plugins):
    path = home / ".claude/settings.json"
    path.parent.mkdir()
    path.write_text('{"enabledPlugins": {"prove-it@prove-it": true}}')
    assert "plugin" in Session(repo.root).change(path, {"enabledPlugins": plugins})


def test_a_refused_edit_stays_refused_until_one_is_let_through(repo, shared):
    session = Session(repo.root)
    assert session.change(shared, {})
    claude.note_settings(session.event.replace(kind=PROMPT))
    assert session.change(shared, {"permissions": {}})
    claude.note_settings(session.event.replace(kind=CONFIG, config_file=str(shared)))
    assert not session.change(shared, {"permissions": {"allow": []}})


def test_a_refused_edit_does_not_slip_in_with_a_change_to_another_file(repo, shared, home):
    session, original = Session(repo.root), shared.read_text()
    assert session.change(shared, None)
    assert f"{shared} would be loaded too" in session.change(home / ".claude/settings.json", {"model": "any"})
    assert not session.change(shared, original)


def test_a_worktree_guards_the_local_file_of_the_main_checkout(repo, shared):
    repo.commit().sh("git worktree add -q ../linked")
    assert "removes" in Session(repo.root.parent / "linked").change(shared.with_name("settings.local.json"), {})


def test_notes_stay_bounded(repo):
    for number in range(230):
        claude.note_settings(Event(START, session=str(number), cwd=str(repo.root)))
    assert len(os.listdir(f"{state_dir()}/claude-settings")) <= 201
