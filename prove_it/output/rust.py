"""cargo test. The compiler's errors are ordinary diagnostics."""

from __future__ import annotations

import re

from prove_it.output.contract import FailedTest
from prove_it.output.parser import Failure, Parser, contrast, filled_lines, first, path_of

_PANIC = r"\nthread '(?P<title>[^'\n]*+)'(?: \(\d+\))? panicked at (?P<place>.+?:\d+):\d+:"
_PANIC_END = r"\n(?:note: |stack backtrace:|\n|test |thread ')"


def _failure(title: str, place: str, message: str) -> Failure:
    if example := re.fullmatch(r"(.+?) - (\S*) ?\(line (\d+)\).*", title):
        place = f"{example[1]}:{example[3]}"
    name = (example[2] if example else title).rpartition("::")[2]
    # Any other panic may come from the code under test, so its place says nothing of where the test is.
    test = FailedTest(path_of(place) if example or message.startswith("assertion") else "", name)
    left, right = first(r"^  left: (.*)", message), first(r"^ right: (.*)", message)
    if message.startswith("assertion `left == right`") and left and right:
        said = first(r"\Aassertion `left == right` failed: (.*)", message)
        return Failure(place, title, right, f"{left} ({said})" if said else left, test)
    return Failure(place, title, *contrast(" ".join(filled_lines(message))), test)


def _captured(heading: re.Match[str], block: str) -> Failure:
    if panic := re.search(_PANIC, block):
        return _failure(heading["title"], panic["place"], re.split(_PANIC_END, block[panic.end() :])[0].strip())
    return _failure(heading["title"], "", first(r"^((?:Error|error\S*|note): .*)", block) or block)


def _panic(heading: re.Match[str], block: str) -> Failure:
    failure = _failure(heading["title"], heading["place"], block.strip())
    return failure.replace(test=None) if heading["title"] in ("main", "<unnamed>") else failure


def _result(heading: re.Match[str], _: str) -> Failure:
    return _failure(heading["title"], "", "")


PARSERS = (
    Parser("cargo", ("\nsuccesses:",), r"\nsuccesses:\n\n", None, r"\n(?:successes:|failures:|test result: )"),
    Parser("cargo", (" stdout ----",), r"\n---- (?P<title>.+) stdout ----", _captured, r"\nfailures:\n"),
    Parser("cargo", (" panicked at ",), _PANIC, _panic, _PANIC_END),
    Parser(
        "cargo",
        (" FAILED\n",),
        r"\n(?:test (?=.* \.\.\. F)|(?=\S++ --- F))(?P<title>.+?)(?: - should panic)? (?:\.\.\.|---) FAILED(?=\n)",
        _result,
    ),
)
