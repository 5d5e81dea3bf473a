import pytest

from researchpack.text.secrets import MASK, has_secret, mask_secrets

SITE = "https://example.com"
HEX = "9f86d081884c7d659a2feaa0c55ad015"
COMMIT = HEX + "a3bf4f1b"
UUID = "3f2b8c1e-7d4a-4e9b-a6c5-0d1e2f3a4b5c"
RANDOM = "kX9fQ2mZ7pLw4RtY8vBn3HsD"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(
            (f"/?{name}={{}}", "s")
            for name in ("api-key", "a=1&accessToken", "rlkey", "SIG", "otp")
        ),
        *(
            (f"/?{name}={{}}&x=1", "a8F3kq9Z")
            for name in ("code", "token_hash", "session", "ticket")
        ),
        *(("/?anything={}", value) for value in (HEX, UUID, RANDOM, COMMIT)),
        ("/?accessTokenId={}", "48151623"),
        ("/verify?code={}", "493817"),
        ("/#/reset?token={}", "s"),
        ("/;jsessionid={}", "s"),
        ("/#{}", RANDOM),
        ("/#/invite/{}", "a8F3kq9Z"),
        ("/?{}", RANDOM),
        ("/login?next={}", "%2Ffile%3Ftoken%3Dabc"),
        ("/password/reset/{}", COMMIT),
        ("/reset-password/{}/", "c3k9zq-" + HEX),
        ("/api/webhooks/42/{}", "X" * 24),
        ("/calendar/ical/me%40example.com/{}/basic.ics", "private-" + HEX),
        ("/news/unsubscribe/{}", UUID),
        ("/d/{}/edit", RANDOM),
        ("/{}", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"),
    ],
)
def test_a_secret_is_found_and_only_it_is_masked(template, secret):
    assert has_secret(SITE + template.format(secret))
    assert mask_secrets(SITE + template.format(secret)) == SITE + template.format(MASK)


def test_a_password_is_masked():
    assert mask_secrets("https://me:p@ss@example.com/a") == f"https://{MASK}@example.com/a"


@pytest.mark.parametrize(
    "url",
    [
        *(SITE + tail for tail in ("?keyword=token", "?author=x&design=y", "/token=", "#auth")),
        *(SITE + tail for tail in ("?code=US", "?session=118", "?ticket=2041", "?sortKey=date")),
        f"{SITE}/a?utm_id={UUID}&gclid={RANDOM}&fbclid={RANDOM}",
        f"https://www.youtube.com/watch?v=dQw4w9WgXcQ&list=PL{RANDOM}&si={RANDOM}",
        f"https://www.youtube.com/channel/UC{RANDOM}",
        "https://medium.com/@someone/how-to-reset-a-password-3f2b8c1e7d4a",
        "https://medium.com/p/3f2b8c1e7d4a",
        "https://doi.org/10.1002/(SICI)1097-0258(19980430)17:8%3C857::AID-SIM777%3E3.0.CO;2-E",
        f"https://doi.org/10.7554/{RANDOM}",
        "https://www.sciencedirect.com/science/article/pii/S0140673620301835",
        f"https://github.com/supabase/auth/commit/{COMMIT}#diff-{HEX}{HEX}",
        f"https://github.com/a/b/blob/{COMMIT}/src/auth/OAuth2TokenProvider.java#L10",
        f"https://raw.githubusercontent.com/a/b/{COMMIT}/README.md",
        f"https://gist.github.com/someone/{HEX}",
        f"https://git.kernel.org/linux.git/commit/?id={COMMIT}",
        f"https://www.ft.com/content/{UUID}",
        f"https://apnews.com/harbour-board-budget-{HEX}",
        f"https://proceedings.neurips.cc/paper/2017/hash/{HEX}-Abstract.html",
        f"https://open.spotify.com/episode/{RANDOM}",
        "https://x.com/someone/status/1843700000000000000",
        "https://en.wikipedia.org/wiki/List_of_Airbus_A320_operators",
        "https://docs.example.com/auth/oauth2/getting-started/authentication.html",
        "https://docs.example.com/api/AbstractSingletonProxyFactoryBean.html",
        "https://docs.example.com/api/session/v20240101/webhooks/configuration",
    ],
)
def test_an_ordinary_address_is_left_alone(url):
    assert not has_secret(url)
    assert mask_secrets(url) == url
