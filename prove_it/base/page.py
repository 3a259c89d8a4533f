"""The shell and the styles of every web page that prove-it writes. A page uses no network."""

import base64
import hashlib
from html import escape
from importlib.resources import files

_SHELL = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
{body}
<script>{script}</script>
</body>
</html>
"""


def document(title: str, body: str, style: str = "", script: str = "") -> str:
    """`body` is HTML, in which the caller has escaped other people's text. No script runs but this one."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; form-action 'none'"
    shared = files("prove_it.base").joinpath("page.css").read_text("utf-8")
    return _SHELL.format(policy=policy, title=escape(title), style=shared + style, body=body, script=script)
