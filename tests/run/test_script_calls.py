"""Which package scripts a command reaches: no fewer than it may start."""

import json

import pytest

from prove_it.run.mentions import Mentions

NAMES = ["test", "pretest", "lint:js", "lint:css", "prepare", "release"]
ALL = " ".join(NAMES)


def reached(folder, command, scripts=None, values=None):
    """Each script is known by a word that only it has."""
    words = {name: f"word{number}" for number, name in enumerate(NAMES)}
    (folder / "package.json").write_text(json.dumps({"scripts": words | (scripts or {})}))
    (folder / "all.js").write_text("execSync(`npm run ${name}`)")
    (folder / "plain.js").write_text("require('./package.json')")
    mentions = Mentions(str(folder), str(folder), values or {}, {})
    mentions.add_command(command)
    return {name for name, word in words.items() if word in mentions.identifiers}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("npm test", "test pretest"),
        ('npm run -s lint:js -- "$@"', "lint:js"),
        ("yarn lint:js && yarn run 'lint:css'", "lint:js lint:css"),
        ("pnpm --filter app release", "release test pretest prepare"),
        ("npm ci", "test pretest prepare"),
        ("npm t", "test pretest prepare"),
        ('npm run "lint:$kind"', "lint:js lint:css test pretest prepare"),
        ("npm test; $MANAGER release", "test pretest release"),
        ('npm test; npm run "$1"', ALL),
        ("pnpm run /^l/", ALL),
        ("xargs -n1 npm run", ALL),
        ("pnpm turbo test", ALL),
        ('eval "$(jq -r .scripts.release package.json)"', ALL),
    ],
)
def test_from_a_command(tmp_path, text, expected):
    assert reached(tmp_path, ["sh", "-c", text], values={"MANAGER": "/bin/pnpm"}) == set(expected.split())


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("tsc", ""),
        ("node plain.js", ""),
        ("npm run release", "release"),
        ("any-runner release", "release"),
        ("node --run release", "release test pretest prepare"),
        ("run-s lint:*", "lint:js lint:css test pretest prepare"),
        ("concurrently 'npm:lint:*'", "lint:js lint:css test pretest prepare"),
        ("wireit", ALL),
        ("node all.js", ALL),
    ],
)
def test_from_another_script(tmp_path, script, expected):
    assert reached(tmp_path, ["npm", "run", "ci"], {"ci": script}) == set(expected.split())


@pytest.mark.parametrize(
    ("script", "leaves"),
    [
        ("pnpm run release", False),
        ("pnpm -w run release", True),
        ("npm run release --prefix ..", True),
        ("cd .. && npm run release", True),
    ],
)
def test_a_package_s_script_means_its_own_unless_it_leaves_the_folder(tmp_path, script, leaves):
    (tmp_path / "app").mkdir()
    (tmp_path / "app/package.json").write_text(json.dumps({"scripts": {"ci": script, "release": "true"}}))
    assert ("release" in reached(tmp_path, ["inside", "app", "pnpm", "run", "ci"])) == leaves
