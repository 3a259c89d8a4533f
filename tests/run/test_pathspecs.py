"""A pattern covers all that it does in git."""

import random

from prove_it.run.inputs import Disk

FILES = ["a.py", "B.PY", "src/a.py", "src/ab.txt", "src/deep/a.py", "src/deep/er/c1.py", "s[r]c/a.py", "lib/src/a.py"]
PARTS = ["src", "deep", "*", "**", "*.py", "?.py", "[ab]*", "[!a]*", "a.py", "s*"]
PARTS += ["c[[:digit:]].py", "s[r]c", ".", "..", "a\\b*"]
MAGIC = ["", "", "", ":(glob)", ":(icase)", ":(literal)", ":/", ":(top,glob)"]


def covered(repo, specs, folder=""):
    found, _ = Disk(str(repo.root), "", []).matching(specs, str(repo.root / folder))
    return found & set(FILES)


def test_no_pattern_covers_less_than_in_git(repo):
    repo.commit(dict.fromkeys(FILES, ""))
    chance, matched = random.Random(1), 0
    for _ in range(300):
        paths = ["/".join(chance.choices(PARTS, k=chance.randint(1, 3))) for _ in range(2)]
        specs = [chance.choice(MAGIC) + paths[0], chance.choice([":!", ":(exclude,glob)"]) + paths[1]]
        specs, folder = specs[: chance.randint(1, 2)], chance.choice(["", "", "src"])
        # With a prefix that all patterns share, git misreads an exclusion.
        words = " ".join(f"'{spec}'" for spec in [*specs, ":/no-such-file"])
        by_git = set(repo.sh(f"git -C ./{folder} ls-files --full-name -- {words} || true").splitlines())
        assert by_git <= covered(repo, specs, folder), (folder, specs)
        matched += bool(by_git)
    assert matched > 50


def test_and_none_much_more(repo):
    repo.commit(dict.fromkeys(FILES, ""))
    assert covered(repo, ["src/**/*.py", ":!src/deep/er"]) == {"src/a.py", "src/deep/a.py"}
    assert covered(repo, [":(glob)*.py"], "src") == {"src/a.py"}
    assert covered(repo, [":!*.py", ":!*.PY"]) == covered(repo, [f"{repo.root}/src/*.txt"]) == {"src/ab.txt"}
