import base64
from urllib.parse import quote

import pytest

from timon_core.rules.delivery.guards import credentials

# In pieces, so that no scanner takes this file for a leak.
NOISE = "q7R2m4X6b3" + "N5k2Wd9Fh1" + "Lp8Zt0Vc4J" + "y6Gs3Ue7Ka"
AWS = "AKIA" + "Q7R2M4X6" + "B3N5K2WD"
HEADER = "-----BEGIN " + "RSA PRIVATE KEY-----"
VALUE = "correct horse/battery"
VAULT = {"DB": VALUE, "PIN": "1234", "PEM": f"{HEADER}\n{NOISE[::-1]}\n"}


def kinds(path, text, before=""):
    return {each.kind for each in credentials.in_text(path, text, VAULT, before)}


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("a.py", f"id = '{AWS}'", "AWS Access Key"),
        ("a.py", f"id = '{AWS}'  # pragma: allowlist secret gitleaks:allow", "AWS Access Key"),
        ("a.min.js", f"{'x=1;' * 5000}k='{AWS}';{'y=2;' * 5000}", "AWS Access Key"),
        ("a.md", "Use ghp" + f"_{NOISE[:36]}.", "GitHub Token"),
        ("a.go", "sk_live" + f"_{NOISE[:24]}", "Stripe Access Key"),
        ("a.txt", "xoxb" + f"-1234509876-5432167890-{NOISE[:24]}", "Slack Token"),
        ("a.txt", "sk-ant" + f"-api03-{NOISE * 2}", "Anthropic Key"),
        ("a.txt", "timon" + f"_{NOISE}abc", "a token of Timon's"),
        ("id_rsa", f"{HEADER}\n{NOISE}{NOISE[:24]}\n", "Private Key"),
        ("a.json", f'{{"key": "{HEADER}\\n{NOISE}{NOISE[:24]}\\n"}}', "Private Key"),
        (".env", "API_KEY=" + "abcd1234efgh", "a key or password"),
        ("web/.env.local", "export DB_PASSWORD='" + "hunter2hunter2'\r\n", "a key or password"),
        (".env", "STRIPE_KEY=" + NOISE, "a key or password"),
        ("a.yml", f"client_secret: {NOISE}", "a key or password"),
        ("a.ts", f'const apiKey = "{NOISE}";', "a key or password"),
        ("a.ini", f"url = postgres://app:{NOISE}@db.internal/app", "a password in a URL"),
        ("a.py", f"connect('{VALUE}')", "the vault's DB"),
        ("a.txt", quote(VALUE, safe=""), "the vault's DB"),
        ("a.txt", VALUE.encode().hex(), "the vault's DB"),
        *(
            ("a.txt", base64.b64encode(f"{user}:{VALUE}!".encode()).decode(), "the vault's DB")
            for user in ("a", "ab", "abc")
        ),
        ("a.txt", NOISE[::-1], "the vault's PEM"),
    ],
    ids=lambda value: value[:20],
)
def test_credential_is_found(path, text, kind):
    assert kind in kinds(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package-lock.json", f'"integrity": "sha512-{NOISE}+{AWS}{NOISE}==",'),
        ("uv.lock", f'hash = "sha256:{"9f86d081884c7d65" * 4}"'),
        ("go.sum", f"example.org/token v1.0.0 h1:{NOISE}="),
        ("a.py", f'COMMIT = "{"9f86d08188" * 4}"'),
        ("a.py", 'password = "correct-password-1"'),
        ("a.py", 'token = os.environ["GITHUB_TOKEN"]'),
        ("a.py", "token = base64UrlEncodedV2Value"),
        ("a.py", 'api_key = "abcdef1234567890abcdef"'),
        ("a.py", f'if text.startswith("{HEADER}"):'),
        ("a.py", "pin = 1234"),
        ("a.md", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("a.md", "ghp" + f"_{'x' * 36}"),
        ("a.yml", "token: ${{ secrets.RELEASE_TOKEN_2024 }}"),
        ("compose.yml", "url: postgres://postgres:postgres@localhost/app"),
        (".env", "API_KEY=\nDEBUG=true\nTOKEN=${TOKEN}\nSECRET=change-me-1"),
        (".env.example", "API_KEY=" + "abcd1234efgh"),
    ],
    ids=lambda value: value[:20],
)
def test_lookalike_passes(path, text):
    assert kinds(path, text) == set()


def test_credential_that_the_file_had_is_not_new():
    assert kinds("a.py", f"key = '{AWS}'  # Moved.\n", before=f"k = '{AWS}'\n") == set()


def test_message_names_the_place_and_the_cure_but_not_the_value():
    found = credentials.in_text("a.py", VALUE, VAULT)

    (flag,) = credentials.flags(found, found, set(), every_commit=False)

    assert flag.message == (
        "The change adds a credential: the vault's DB in a.py. "
        "Take it out and read it from the environment."
    )
    assert credentials.flags(found, found, {VALUE}, every_commit=True) == []
