import os
import zlib
from pathlib import Path

import pytest

from prove_it.state import copies
from tests.git.watch import Watch

SECRET = [
    *(".env", ".ENV", ".env.local", ".env.test.js", ".envrc", "prod.env", "Prod.Env.bak", "env.json", "_env", ".env~"),
    *("id_rsa", "ID_ED25519", "server.key", "Server.PEM", "cert.pem.old", "keystore.jks", ".npmrc", ".netrc"),
    *("credentials.json", "secrets.py", "Secrets.yaml", "api-keys.sh", "my_token.txt", ".envs/local", ".ssh/config"),
]


def kept(watch):
    files = [path for path in Path(copies.folder_of(watch.tree)).rglob("*") if path.is_file()]
    return {zlib.decompress(path.read_bytes()).partition(b"\0")[2].decode() for path in files}


@pytest.mark.parametrize("folder", ["", "tests/", "scripts/"])
def test_only_what_the_rules_read_is_copied_and_never_a_secret(repo, folder):
    read = [f"{folder}{name}" for name in ("app.py", "test_secrets.py", "env.test.js", "pyproject.toml")]
    others = ["data.csv", "photo.png", *(folder + name for name in SECRET)]
    repo.write({path: path for path in read + others})
    repo.write({f"{folder}deploy.py": "-----BEGIN OPENSSH PRIVATE KEY-----", "large.py": "x" * 2_000_001})
    watch = Watch(repo)
    assert kept(watch) == set(read)
    assert watch.after(f"echo more | tee -a {folder}.env data.csv") == sorted([f"{folder}.env", "data.csv"])


def test_one_look_stops_copying_at_the_limit_and_takes_tests_first(repo, monkeypatch):
    monkeypatch.setattr(copies, "TREE_LIMIT", 20_000)
    repo.write({f"a{number}.py": os.urandom(500).hex() for number in range(30)} | {"test_z.py": "z" * 9000})
    watch = Watch(repo)
    assert len(watch.last.files) == 31 and "z" * 9000 in kept(watch) and len(kept(watch)) <= 5
