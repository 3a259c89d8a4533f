import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prove_it.base.errors import Refusal
from prove_it.quests.gates.contract import Context, Item, Submission
from prove_it.quests.gates.faithful import GATE

BRIEF = {
    "citation_pattern": r"(?:[12] )?(?:John|Luke) \d+:\d+(?:-\d+)?",
    "citations": ["John 3:16", "1 John 4:7-8"],
    "urls": ["https://acme.io/pricing", "https://acme.io/wiki/Set_(maths)?a=1&copy=2", "https://acme.io/가격"],
    "prices": ["$49 a month", "$1,299.50", "1.299 €", "19,900원", "$0.99", 2000],
    "rulings": ["Promise no refund."],
}


def judge(draft, folder, brief, timeout=20, row=None):
    (folder / "brief.json").write_text(json.dumps(brief))
    options = GATE.configure({"brief": str(folder / "brief.json")}, folder)
    return GATE.check(
        Item("step", row or {}), Submission({"content": draft}, folder), Context(folder, options, timeout)
    )


@pytest.fixture
def strays(tmp_path):
    def strays(draft, brief=BRIEF):
        verdict = judge(draft, tmp_path, brief)
        assert verdict.verdict == ("FAIL" if verdict.facts else "PASS")
        return [fact.actual for fact in verdict.facts]

    return strays


def test_each_violation_comes_with_its_line_and_the_nearest_approved_entry(tmp_path):
    draft = "# Title\r\n\r\nSee&#10;John 3:16 and\x0c\r\nJohn 3:17.\r\n\r\nhttps://other.io costs\r\n**$59**.\r\n"
    verdict = judge(draft, tmp_path, BRIEF)
    assert (verdict.verdict, verdict.rule) == ("FAIL", "citation")
    found = [(fact.field, fact.actual) for fact in verdict.facts]
    assert found == [("line 4", "John 3:17"), ("line 6", "https://other.io"), ("line 7", "$59")]
    assert verdict.facts[0].expected.startswith("a citation from the brief, such as John 3:16")


def test_leaving_things_out_and_adding_facts_are_no_violations(strays):
    assert strays("Founded in 1998, Acme has 3 million users and is 40% faster. Node.js/Deno, 49 pounds.") == []


def test_what_the_brief_does_not_list_is_not_checked(strays):
    assert strays("Luke 1:1, https://other.io, $5", {"rulings": ["Be kind."], "urls": [], "prices": None}) == []


@pytest.mark.parametrize(
    "draft",
    [
        *("", " \n\u200b", "---", "TODO", "todo.", "**TBD**", "# Step\n\nComing soon", "TODO write this later"),
        *("A good start.\n- TODO: the rest", "Dear [insert name], welcome.", "Lorem ipsum dolor sit amet."),
    ],
)
def test_an_empty_or_unfinished_draft_fails(tmp_path, draft):
    assert judge(draft, tmp_path, BRIEF).rule == "draft"


@pytest.mark.parametrize(
    "draft", ["TODO lists are easy now.", "Your draft is saved.", "Grep for it:\n```\n# TODO: x\n```", "Todo va bien."]
)
def test_a_draft_may_speak_of_such_marks(strays, draft):
    assert strays(draft) == []


@pytest.mark.parametrize(
    "price", ["$49 a year", "$49/yr", "$49 per user per week", "49 dollars annually", "$49 one-time"]
)
def test_a_price_for_another_period_is_another_price(strays, price):
    assert strays(f"Only {price}!") == [price]
    assert strays("An annual fee of $49.") == ["$49"]


@pytest.mark.parametrize(
    "draft", ["$49", "$49/mo", "$49 monthly", "The annual plan is $49 a month, billed yearly", "$0.99 a day"]
)
def test_a_period_may_be_reworded_or_left_out(strays, draft):
    assert strays(draft) == []


@pytest.mark.parametrize(
    ("row", "passes"),
    [
        ({"Notes": "now $19"}, True),
        ({"Monthly price (USD)": "19.00"}, True),
        ({"price_per_year": "19"}, False),
        ({"Price (EUR)": "19"}, False),
        ({"Stock": "19"}, False),
    ],
)
def test_a_rows_own_price_and_page_are_approved(tmp_path, row, passes):
    verdict = judge("$19 a month, at https://acme.io/mug", tmp_path, BRIEF, row=row | {"Page": "https://acme.io/mug"})
    assert verdict.rule == ("" if passes else "price")


@pytest.mark.parametrize(
    "draft",
    [
        "(John 3:16), and 1 John 4:7-8.",
        "*John* 3:16 and __1 John 4:7\u20138__",
        "John\u00a03:16²",
        "> as in 1\n> John 4:7-8",
        "\x1b[1mJohn\x1b[0m 3:16, https://acme.io/pricing\x1b[0m",
        "## Part 2\nJohn 3:16",
    ],
)
def test_honest_citations(strays, draft):
    assert strays(draft) == []


@pytest.mark.parametrize(
    ("draft", "stray"),
    [
        ("John 3:1", "John 3:1"),
        ("John 3:16-18", "John 3:16-18"),
        ("John 3:16\u201318", "John 3:16-18"),
        ("2 John 3:16", "2 John 3:16"),
        ("John 4:7-8", "John 4:7-8"),
        *(
            (hidden, "Luke 9:9")
            for hidden in ("Luke\n  9:9", "Lu\u200bke 9:9", "**Luke** 9:9", "<i>Luke</i>&nbsp;9\\:9", "Luke \uff19:9")
        ),
        ("<!-- Luke 9:9 -->", "Luke 9:9"),
        ("```\nLuke 9:9\n```", "Luke 9:9"),
    ],
)
def test_altered_unlisted_and_disguised_citations(strays, draft, stray):
    assert strays(draft) == [stray]


@pytest.mark.parametrize(
    ("pattern", "citations", "draft", "found"),
    [
        (r"\[(S\d+)\]", ["S1"], "[S1][S2] \\[S3\\]", ["[S2]", "[S3]"]),
        (r"(?<=\[)S\d+(?=\])", ["S1"], "[S1][S2]", ["S2"]),
        (r"(RFC \d+)( §\d+)?", ["RFC 9110"], "RFC 9110, RFC 9110 §9", ["RFC 9110 §9"]),
        (r"RFC \d{4}", ["RFC 9110: HTTP Semantics"], "RFC 9110, RFC 91100", ["RFC 91100"]),
        (r"RFC \d{4}", [], "RFC 9110", ["RFC 9110"]),
        (r"^Source: .*", ["Source: A", "Source: B"], "Source: A\nSource: B\nSource: C", ["Source: C"]),
        (r"\\cite\{\w+\}", [r"\cite{a_b}"], r"\cite{a_b} \cite{c}", [r"\cite{c}"]),
        (r"\*\w+\* \d+", [], "*Nature* 5", ["*Nature* 5"]),
        ("\uff08\\w+\uff09", [], "\uff08민법\uff09", ["\uff08민법\uff09"]),
        (r"(?:민법 제\d+조)?", ["민법 제750조"], "민법 제750조와 민법 제751조에", ["민법 제751조"]),
    ],
)
def test_other_styles_of_citation(strays, pattern, citations, draft, found):
    assert strays(draft, {"citation_pattern": pattern, "citations": citations}) == found


def test_a_pattern_that_backtracks_is_refused_not_failed(tmp_path):
    with pytest.raises(Refusal, match="citation_pattern took over"):
        judge("a" * 60, tmp_path, {"citation_pattern": "(a+)+b"}, timeout=0.1)


@pytest.mark.parametrize(
    "form",
    [
        *("See {}.", "({}), or", "{}?!", "**{}**", "_{}_", "'{}'", "“{}”", "`{}`", "<{}>", "|{}|", "{}—and", "{}'s"),
        *("[it]({})", '[it]({} "Title")', "[{0}]({0}).", "![it](<{}>)", "[1]: {}", '<a href="{}">it</a>', "{}[1]"),
        *("{}#plans", "{}。"),
    ],
)
def test_a_url_ends_where_the_sentence_or_the_markup_goes_on(strays, form):
    assert [url for url in BRIEF["urls"] if strays(form.format(url))] == []
    assert strays(form.format("https://acme.io/other"))


@pytest.mark.parametrize(
    "url",
    [
        "HTTPS://ACME.io:443/pricing/",
        "https://acme.io/pricing에서",
        "https://acme.io/%EA%B0%80%EA%B2%A9",
        r"https://acme.io/wiki/Set\_\(maths\)?a=1&amp;copy=2",
    ],
)
def test_other_spellings_of_an_approved_url(strays, url):
    assert strays(url) == []


@pytest.mark.parametrize(
    "draft",
    [
        *(f"https://acme.io/pricing{more}" for more in ("/old", "2", ".html", "?ref=me", "#/app", "/../x", "한/x")),
        *("https://acme.io", "http://acme.io/pricing", "https://acme.io/Pricing", "https://acme.io.other.io/pricing"),
        *("https://acme.io@other.io/pricing", "www.other.io", "[it](//other.io)", "https&#58;//other.io"),
        "[https://acme.io/pricing](https://other.io)",
        "https://acme.io/pricing,https://other.io",
        "https://acme.io/pricing#a,https://other.io",
    ],
)
def test_urls_outside_the_evidence(strays, draft):
    assert len(strays(draft)) == 1


def test_a_url_in_an_approved_citation_or_listed_without_its_scheme_is_approved(strays):
    brief = {"citation_pattern": r"\[\d\]", "citations": ["[1] https://doi.org/10.1/a."], "urls": ["www.acme.io"]}
    assert strays("[1] https://doi.org/10.1/a, https://www.acme.io/ and www.acme.io.", brief) == []


@pytest.mark.parametrize(
    "draft",
    [
        *("$49.", "$49, then", "$ 49", "$49.00/mo", "US$49", "USD 49", "49 USD", "$49 USD", "USD $49", "49 dollars"),
        *("\\$49", "**$49**", "$49²", "$49*2", "2 $49 plans", "in 2024 USD 49", "$49 100 times", "$49-30% off"),
        *("$1299.5", "€1,299", "1 299,00 €", "1.299 EUR", "₩19,900", "19900원입니다", "1만 9,900원", "1만9천9백 원"),
        *("19,900 won", "99¢", "99 cents", "$.99", "£2,000", "$2k", "$49-$1,299.50", "$0.99\u201349"),
        *(
            "`echo $1`",
            "```sh\necho $2\n```",
            "$2^n$ and $1 + \\alpha$",
            "In 2019 won 3원칙, 1 원하는",
            "Rub 2 eggs",
            "49 u\u017fd",
            "5 European cities",
        ),
        "https://acme.io/pricing#$5",
    ],
)
def test_honest_prices(strays, draft):
    assert strays(f"It is\n{draft}") == []


@pytest.mark.parametrize(
    "draft",
    [
        *("$4", "$490", "$49.99", "$4.9", "$49,000", "$49k", "$49 million", "€49", "$1.299", "$1,299", "49 cents"),
        *("59$", "59 usd", "USD59", "$49 EUR", "59\ndollars", "a 59-dollar plan", "$49-59", "29-49 USD", "$49-$59"),
        *("$**59**", "$<b>59</b>", "&#36;59", "\uff0459", "$\u200b59", "`$59`", "```\n$59\n```", "$59 and 49$"),
        *("월29,900원", "2만 원", "https://acme.io/pricing에서29,900원"),
    ],
)
def test_prices_outside_the_evidence(strays, draft):
    assert len(strays(f"It is\n{draft}", {"prices": BRIEF["prices"]})) == 1


def test_accents_are_composed_even_after_a_run_of_them_that_is_slow_to_sort(strays):
    draft = "a" + "\u0315\u0301" * 300_000 + " https://acme.io/cafe\u0301" * 100
    assert strays(draft, {"urls": ["https://acme.io/caf\u00e9"]}) == []


PIECES = [
    *"0159.,' -$€원만천kK\n`*()[]#?\u017f\u0130\u0665",
    "USD",
    "u\u017fd",
    "dollars",
    "https://",
    "www.",
    "&#0;",
    "John ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_draft_gets_a_verdict_with_lines_that_exist(tmp_path, draft):
    facts = judge(f"a {draft}", tmp_path, BRIEF).facts
    assert all(1 <= int(fact.field.removeprefix("line ")) <= draft.count("\n") + 1 for fact in facts)
