"""The email gate's rules, in the order in which they are tried."""

from prove_it.quests.gates.contract import Rule
from prove_it.ratchet import FAIL, REVIEW

ALL = [
    FORMAT := Rule("format", FAIL, "The email is one well-formed address."),
    PLACEHOLDER := Rule("placeholder", FAIL, "It is no placeholder, such as one at example.com."),
    FREE_MAIL := Rule("free-mail", REVIEW, "It is not at a free-mail provider, where anyone could own it."),
    SAME_DOMAIN := Rule("same-domain", FAIL, "The site and the address have the same registrable domain."),
    ROW_SITE := Rule("row-site", FAIL, "If the row gives a website, the site is that one, or where it redirects to."),
    ON_SITE := Rule("source-on-site", FAIL, "The source is an http(s) page of that site, also after redirects."),
    ECHO := Rule("source-echo", FAIL, "The source's URL does not hold the address, which a page could just repeat."),
    PUBLIC := Rule("source-public", FAIL, "The source, and each redirect, is http(s) on a public address."),
    EXISTS := Rule("source-exists", FAIL, "The source's host exists, and it does not answer 404 or 410."),
    READABLE := Rule("source-readable", REVIEW, "The source arrives as HTML or text, within the time and size caps."),
    ON_PAGE := Rule("address-on-page", FAIL, "The source contains the whole address."),
    IN_SIGHT := Rule("address-in-sight", REVIEW, "The address is not left to a script, or spelled like a [at] b."),
    MX := Rule("accepts-mail", FAIL, "The address's domain has an MX or an address record, and no null MX."),
    HAS_MX := Rule(
        "has-mx", REVIEW, "It has an MX record. Without one, mail goes to its web server, which may take none."
    ),
    DNS := Rule("dns-answers", REVIEW, "DNS answers the question for that MX record."),
    UNSHARED := Rule("one-company", REVIEW, "No other item of the list has passed with this address."),
]
