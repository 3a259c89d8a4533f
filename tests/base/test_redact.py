import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prove_it.base.redact import HIDDEN, redact

BODY = "Zq7x" * 10  # tokens are put together here, so that no scanner takes this file for a leak
KEY_EDGE = "OPENSSH PRIVATE" + " KEY-----"


@pytest.fixture(autouse=True)
def _no_inherited_secrets(monkeypatch):
    for name in set(os.environ) - {"HOME", "PATH"}:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    "token",
    [
        *(start + BODY for start in ("ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-", "sk_live_", "xoxb-")),
        *(start + BODY for start in ("AIza", "ya29.", "npm_", "pypi-Ag", "hf_", "whsec_", "hvs.")),
        "AKIA" + "Q7" * 8,
        f"eyJ{BODY}.{BODY}.{BODY}",
        f"SG.{BODY}.{BODY}",
    ],
)
@pytest.mark.parametrize("around", ["{}", "got {} back", "'{}'", '"line\\n{}"', "KEY_{}"])
def test_tokens_are_known_by_their_shape(token, around):
    assert redact(around.format(token)) == around.format(HIDDEN)


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("postgres://app:{}@db:5432/shop", "p@ss/word"),
        ("redis://:{}@cache", "swordfish"),
        ("https://{}@example.com/repo.git", BODY),
        ("https://example.com/file?sig={}&v=1", BODY),
        ("https://hooks.slack.com/services/{}", f"T0/B0/{BODY}"),
        ("Authorization: Basic {}", "dXNlcjpwdw=="),
        ("{{'authorization': 'Bearer {}'}}", "abc"),
        ("sent Bearer {} twice", BODY),
        ("Cookie: session={}", "abc; theme=dark"),
        ("X-Api-Key: {}", "abc123def"),
        ("curl -u admin:{} example.com", "swordfish"),
        ("export PGPASSWORD={}", "swordfish"),
        ("DB_PASSWORD={} make", "open(sesame"),
        ("AWS_SECRET_ACCESS_KEY = {}", f"{BODY}/x"),
        ("STRIPE_KEY={} API_KEY_PROD={}", "abcdefgh"),
        ("password: {}\nuser: app", "swordfish"),
        ('{{"clientSecret": "{}", "id": 1}}', "two words"),
        ('{{\\"token\\":\\"{}\\"}}', "abcdefgh"),
        ("os.environ['API_KEY'] = '{}'", "abcdefgh"),
        ("secret = b'{}'", "abcdefgh"),
        ("deploy --api-token {} --fast", "abcdefgh"),
        ("deploy --password={}", "swordfish"),
        ("//example.com/:_authToken={}", "abcdefgh"),
        ("token=login(password={}, user=app)", "swordfish"),
        ("credentials: password={}, user=app", "swordfish"),
    ],
)
def test_secrets_are_known_by_their_place(around, secret):
    assert redact(around.format(secret, secret)) == around.format(HIDDEN, HIDDEN)


def test_a_private_key_goes_whole_even_if_it_is_cut_short():
    key = f"-----BEGIN {KEY_EDGE}\n{BODY}\n{BODY}\n"
    assert redact(f"before\n{key}-----END {KEY_EDGE}\nafter") == f"before\n{HIDDEN}\nafter"
    assert redact(f"before\n{key}") == f"before\n{HIDDEN}"


@pytest.mark.parametrize(
    "text",
    [
        "assert token == 3",
        "HEAD is now at 3fce3b5b0e1d4c6f8a9b7c2d1e0f3a4b5c6d7e8f",
        "FAILED tests/test_token.py::test_password_reset - assert 401 == 200",
        "src/token.py:12: error: Unexpected token: }",
        "test_token: AssertionError",
        "token: expected a name",
        "token = lexer.next_token()",
        "connect(password=password, api_key=api_key, token=self.token)",
        "def login(password: str, token: Token | None = None):",
        "API_TOKEN=$CI_TOKEN PASSWORD=${PASSWORD} max_tokens=100000",
        "http://localhost:4873/@scope/name",
        "git@example.com:shop/till.git",
        "task-runner-for-the-whole-workspace is missing a bearer token",
        "--token --verbose",
        "PWD=/project pass: 12",
    ],
)
def test_ordinary_output_stays_readable(text):
    assert redact(text) == text


def test_values_of_secret_variables_are_hidden_anywhere(monkeypatch, tmp_path):
    values = {"A_TOKEN": "plain-words", "B_KEY_2": "plain-words-too", "DEPLOY_SECRET": "first half\nsecond half"}
    harmless = {"C_TOKEN": "1", "APP_CREDENTIALS": str(tmp_path), "DB_PASSWORD": "postgres", "EDITOR": "some-editor"}
    for name, value in (values | harmless).items():
        monkeypatch.setenv(name, value)
    assert redact("plain-words, plain-words-too, second half") == ", ".join([HIDDEN] * 3)
    assert redact(" ".join(harmless.values())) == " ".join(harmless.values())


PIECES = [
    "token",
    "PASSWORD",
    "--secret",
    "=",
    ": ",
    " ",
    '"',
    "'",
    "\n",
    "://",
    ":",
    "@",
    "Bearer ",
    "ghp_",
    BODY,
    "x",
]


@given(st.lists(st.sampled_from([*PIECES, "Authorization", HIDDEN]) | st.text(max_size=3), max_size=14).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)
