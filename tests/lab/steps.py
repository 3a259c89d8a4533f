"""What the scripted model can do in one reply."""


def say(text):
    """Answer in words, which asks the host to end the turn."""
    return {"say": text}


def sh(command):
    """Call the host's own shell tool."""
    return {"sh": command}


def tool(name, /, **arguments):
    """Call any other tool of the host."""
    return {"tool": name, "arguments": arguments}


def js(code):
    """Run a script, the only way in which Codex's own models call tools. Pass CODE_MODE to the CLI."""
    return {"code": code}


def refuse(status, message):
    """Fail the request, as a vendor's API does for a wrong key or a rate limit."""
    return {"refuse": status, "error": {"code": status, "message": message}}
