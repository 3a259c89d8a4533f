"""JSON, digests and signals from CPython's private modules, with the public ones as fallback.

The public modules import re, enum or OpenSSL, which together take longer than all else that an idle stop does.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable
    from hashlib import blake2b
    from typing import Any

    _json: Any
else:
    try:
        import _json
        import _signal as signal
        from _blake2 import blake2b
    except ImportError:
        import signal
        from hashlib import blake2b

        _json = None

__all__ = ["digest", "dumps", "loads", "signal"]


class _Options:
    strict, parse_float, parse_int, parse_constant = True, float, int, float

    def __init__(self, object_hook: Callable[[dict[str, Any]], Any] | None) -> None:
        self.object_hook = object_hook

    def __getattr__(self, name: str) -> None:
        """The scanner asks for every hook that its Python knows, and 3.15 added one."""


def loads(text: str, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    text = text.strip(" \t\r\n")
    try:
        if _json is None:
            import json

            return json.loads(text, object_hook=object_hook)
        value, end = _json.make_scanner(_Options(object_hook))(text, 0)
    except (StopIteration, SystemError, RecursionError):  # SystemError: it wanted json's error class, not yet imported
        end = -1
    if end != len(text):
        raise ValueError("not valid JSON")
    return value


def dumps(value: object, default: Callable[[Any], Any] = vars) -> str:
    if _json is None:
        import json

        return json.dumps(value, default=default)
    encode = _json.make_encoder(None, default, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True)
    return "".join(encode(value, 0))


def digest(data: bytes | str) -> str:
    if isinstance(data, str):
        data = data.encode(errors="surrogatepass")
    return blake2b(data, digest_size=12, usedforsecurity=False).hexdigest()  # or a FIPS build refuses it
