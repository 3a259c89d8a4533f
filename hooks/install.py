"""Usage: install.py DATA ARGUMENT... Install this checkout into DATA/venv if it is not there yet, then run it.

With --in-background as the only argument, leave the installation to a process of its own, and print how it stands.
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RETRY_AFTER = 3600  # seconds


def main(data: Path, arguments: list[str]) -> None:
    if arguments == ["--in-background"]:
        print(in_background(data))
        return
    wanted = fingerprint()
    if installed(data / "venv") != wanted:
        install_once(data, wanted)
        put_on_path(data / "venv/bin/prove-it")
    python = f"{data}/venv/bin/python"
    os.execv(python, [python, "-I", "-m", "prove_it", *arguments])


def install_once(data: Path, stamp: str) -> None:
    data.mkdir(parents=True, exist_ok=True)
    with open(data / "install.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if installed(data / "venv") == f"{stamp} unlinked":  # a hook has installed this very version
            (data / "venv/installed").write_text(stamp)
        elif installed(data / "venv") != stamp:  # another first use may have done it meanwhile
            install(data / "venv", stamp)


def in_background(data: Path) -> str:
    failure = data / "install.failed"
    if failure.exists() and 0 <= time.time() - failure.stat().st_mtime < RETRY_AFTER:
        return (
            f"the parsers could not be installed: {failure.read_text()} To try again, run {ROOT}/hooks/prove-it doctor"
        )
    if not os.fork():
        os.setsid()
        for stream in range(3):  # or the hook would wait for them to close
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        try:
            # With another stamp, a person's first command still links the program, which a hook must not do unasked.
            install_once(data, f"{fingerprint()} unlinked")
        except OSError as error:
            failure.write_text(str(error).partition("\n")[0])
        finally:
            os._exit(0)
    return f"the parsers are being installed into {data}/venv, which takes about a minute"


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
