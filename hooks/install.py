"""Usage: install.py DATA ARGUMENT... Install this checkout into DATA/venv if it is not there yet, then run it."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(data: Path, arguments: list[str]) -> None:
    venv, wanted = data / "venv", fingerprint()
    if installed(venv) != wanted:
        data.mkdir(parents=True, exist_ok=True)
        with open(data / "install.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if installed(venv) != wanted:  # another first use may have done it meanwhile
                install(venv, wanted)
    python = f"{venv}/bin/python"
    os.execv(python, [python, "-I", "-m", "prove_it", *arguments])


def fingerprint() -> str:
    """By content, since a checkout changes more often than its version."""
    digest = hashlib.sha256()
    for path in (ROOT / "pyproject.toml", *sorted((ROOT / "prove_it").rglob("*"))):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(os.fsencode(path.relative_to(ROOT)) + b"\0" + path.read_bytes())
    return f"{sys.implementation.cache_tag} {digest.hexdigest()}"


def installed(venv: Path) -> str:
    stamp = venv / "installed"
    return stamp.read_text() if stamp.exists() and (venv / "bin/python").exists() else ""


def install(venv: Path, stamp: str) -> None:
    """An upgrade keeps the venv, which wired hooks are using; one that is half made or for another Python goes."""
    print(f"prove-it: installing into {venv}; this can take a minute", file=sys.stderr)
    if installed(venv).split()[:1] != stamp.split()[:1]:
        fix = "On Debian or Ubuntu, install the package python3-venv."
        run([sys.executable, "-I", "-m", "venv", "--clear", str(venv)], fix)
    run([f"{venv}/bin/python", "-I", "-m", "pip", "install", "--quiet", str(ROOT)], "pip must reach a package index.")
    (venv / "installed").write_text(stamp)
    put_on_path(venv / "bin/prove-it")


def run(command: list[str], fix: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        last_lines = "\n".join(os.fsdecode(done.stdout).strip().splitlines()[-8:])
        raise OSError(f"`python -m {command[3]}` failed. {fix}\n{last_lines}")


def put_on_path(program: Path) -> None:
    """Messages tell people to run `prove-it`. A copy that they have already is never replaced."""
    link, other = Path.home() / ".local/bin/prove-it", shutil.which("prove-it")
    if other and not Path(other).resolve().is_relative_to(ROOT):
        return
    with contextlib.suppress(OSError):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(program)
        hint = "" if str(link.parent) in os.get_exec_path() else "; add that folder to PATH to call it by name"
        print(f"prove-it: linked {link}{hint}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2:])
    except OSError as error:
        print(f"prove-it could not install itself: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
