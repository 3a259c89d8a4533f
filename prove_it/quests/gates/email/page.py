"""Read a web page as a visitor would, and look for a whole address in it."""

from __future__ import annotations

import re
from contextlib import suppress
from urllib.parse import unquote

from email_validator import ValidatedEmail
from lxml import etree
from w3lib.encoding import html_to_unicode

from prove_it.base.record import Record
from prove_it.quests.gates.email.names import Unconfirmed
from prove_it.quests.gates.shared import ZERO_WIDTH, normalised

# Where an inline tag was. Only the style sheet knows if <b>Mail</b>info@… shows a gap, so it may count as either.
SEAM = "\x00"
INLINE = {"a", "abbr", "b", "bdi", "code", "em", "font", "i", "mark", "small", "span", "strong", "u", "wbr"}
UNSEEN = {"script", "style", "template"}
ASIDE = {"title", "noscript"}
INVISIBLE = dict.fromkeys(map(ord, ZERO_WIDTH))
# Korean, Chinese and Japanese text runs right up to an address, so only these letters extend an ASCII one.
LATIN = "[0-9a-z\u00c0-\u024f]"
SPELLED_OUT = {"@": r"\s?[\[({]\s?(?:at|@)\s?[\])}]\s?|\s(?:at|@)\s", ".": r"\s?[\[({]\s?dot\s?[\])}]\s?|\sdot\s"}

MAX_DEPTH = 2000  # the parser searches all open elements for each stray end tag
CHUNK = 100_000
SHELL_TEXT = 40  # characters: room for "Loading…"


class PageText(Record):
    shown: str  # text, the targets of mailto links, and JSON-LD, in which a site describes itself
    scripts: str = ""
    is_shell: bool = False  # it has a script, and next to nothing else


def read(content_type: str, body: bytes) -> PageText:
    """Raises Unconfirmed for what is neither HTML nor text, or is nested past all reason."""
    kind = content_type.partition(";")[0].strip().lower()
    if kind in ("", "text/html", "application/xhtml+xml"):
        return read_html(html_to_unicode(content_type, body)[1])
    if kind.startswith("text/") or kind.endswith(("json", "xml")):
        return PageText(html_to_unicode(content_type, body)[1])
    raise Unconfirmed(f"a document of type {kind}")


def read_html(html: str) -> PageText:
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(b" ")  # it refuses an empty document
    for start in range(0, len(html), CHUNK):
        if collector.depth > MAX_DEPTH:
            raise Unconfirmed(f"HTML nested over {MAX_DEPTH} deep")
        parser.feed(html[start : start + CHUNK].encode(errors="replace"))
    parser.close()
    return collector.close()


def holds(text: str, address: ValidatedEmail) -> bool:
    """Whether the address is there whole: info@acme.co is not in info@acme.co.kr, nor brien@ in o'brien@."""
    text = _fold(text)
    forms = {_fold(f"{address.local_part}@{domain}") for domain in (address.domain, address.ascii_domain)}
    return any(re.search(_whole(form), text) for form in forms)


def hints_at(reading: PageText, address: ValidatedEmail) -> bool:
    """Whether a script holds the address, or the text spells it out to hide it from robots."""
    text = " ".join(_fold(reading.shown).replace(SEAM, "").split())
    for sign, spelling in SPELLED_OUT.items():
        text = re.sub(spelling, sign, text)
    return holds(text, address) or holds(reading.scripts, address)


def _fold(text: str) -> str:
    return normalised("NFKC", text.translate(INVISIBLE)).lower()


def _whole(address: str) -> str:
    before, after = (LATIN if edge.isascii() else r"\w" for edge in (address[0], address[-1]))
    body = f"{SEAM}?".join(map(re.escape, address))
    return rf"(?<!{before})(?<!{before}[.%+'\u2019-])(?<!_){body}(?![.-]?{after}|{SEAM}\.{after})"


class _Collector:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self) -> None:
        self.depth = self.content = 0
        self.has_script = False
        self.aside = 0  # open elements whose text is no content of the page
        self.text: list[str] = []
        self.links: list[str] = []
        self.scripts: list[str] = []
        self.unseen: list[list[str]] = []  # for each open element that shows nothing, where its text goes

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self.aside += tag in ASIDE
        self.has_script |= tag == "script" and attributes.get("type") != "application/ld+json"
        self._break_at(tag)
        if tag in UNSEEN:
            self.unseen.append(self.links if attributes.get("type") == "application/ld+json" else self.scripts)
            self.unseen[-1].append("\n")
        (self.scripts if self.unseen else self.links).extend(f"\n{target}\n" for target in _targets(attributes))

    def end(self, tag: str) -> None:
        self.depth -= 1
        self.aside -= tag in ASIDE
        self._break_at(tag)
        if tag in UNSEEN:
            self.unseen.pop()

    def data(self, text: str) -> None:
        (self.unseen[-1] if self.unseen else self.text).append(text)
        if not self.unseen and not self.aside:
            self.content += len(text.strip())

    def close(self) -> PageText:
        shown = "".join([*self.text, "\n", *self.links])
        is_shell = self.has_script and self.content < SHELL_TEXT and not re.search(r"\w@\w", shown)
        return PageText(shown, "".join(self.scripts), is_shell)

    def _break_at(self, tag: str) -> None:
        if tag not in INLINE:
            self.text.append("\n")
        elif self.text[-1:] != [SEAM]:
            self.text.append(SEAM)


def _targets(attributes: dict[str, str]) -> list[str]:
    """The addresses that a tag links to."""
    link = attributes.get("href", "").strip()
    if link.lower().startswith("mailto:"):
        return [unquote(link.partition("?")[0])]
    # Cloudflare rewrites the addresses on the pages it serves: hex digits, each byte XORed with the first.
    if hidden := attributes.get("data-cfemail") or link.partition("/cdn-cgi/l/email-protection#")[2]:
        with suppress(ValueError):
            key, *rest = bytes.fromhex(hidden)
            return [bytes(byte ^ key for byte in rest).decode().partition("?")[0]]
    return []
