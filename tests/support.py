"""Real repositories and real processes for the tests."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent
PROVE_IT = str(Path(sys.executable).with_name("prove-it"))


def prove_it(*arguments, cwd=None, stdin="", **options):
    """Run the installed command."""
    command = [PROVE_IT, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, input=stdin, text=True, capture_output=True, timeout=300, **options)


class Repo:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if not (self.root / ".git").exists():
            self.sh("git init -q --template=")

    def sh(self, command):
        done = subprocess.run(command, shell=True, cwd=self.root, text=True, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def write(self, files):
        """Write {path: text}; None removes a file, and text with a shebang is made executable."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, newline="")
            if text.startswith("#!"):
                path.chmod(0o755)
        return self

    def commit(self, files=None):
        self.write(files or {}).sh("git add -A && git commit -q --allow-empty -m work")
        return self

    def prove_it(self, *arguments, **options):
        return prove_it(*arguments, cwd=self.root, **options)
