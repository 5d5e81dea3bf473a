from dataclasses import replace

import pytest

from researchpack.read.documents import parse
from researchpack.read.types import Fetched, Verdict
from researchpack.read.verdict import doubts, judge

URL = "https://example.com/x"
ANALYTICS = '<script async src="/gtag.js"></script><script>gtag("config", "G-1")</script>'
BUNDLES = "".join(f'<script src="/chunk{number}.js"></script>' for number in range(6))
REFRESH = '<meta http-equiv="refresh" content="0; url=/moved">'
MENU = '<ul><li><a href="/">Home</a></li><li><a href="/pricing">Pricing</a></li></ul>'
ARTICLE = "<p>The harbour opens at six and the fee covers water, power and waste.</p>" * 60
ABOUT_WALLS = (
    "<p>A CAPTCHA page says “Verify you are human” or “Checking your browser before accessing”."
    " Scrapers then see access denied, or are told to enable JavaScript.</p>"
)


def page(body, title="Harbour", head="", **fields):
    html = f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"
    return Fetched(URL, html.encode(), "text/html; charset=utf-8", **fields)


def markdown(text, title=None, url=URL):
    return Fetched(url, text, title=title)


def framed(main, title="Harbour", head=""):
    """Inside a site's menus."""
    return page(f"<nav>{MENU * 10}</nav><main>{main}</main>", title, head)


# In Swahili, which no list of notices has, so that only their structure can give them away.
WAIT = "<h1>Subiri kidogo</h1><p>Tunahakikisha kwamba muunganisho wako ni salama.</p>"
CHALLENGES = {
    "widget": '<div class="h-captcha" data-sitekey="1"></div>',
    "picture": '<form><img src="/captcha.png"><input name="jibu"></form>',
    "script": '<script src="/assets/challenge-1a.js"></script>',
    "proof of work": "<script>const POW_BITS = 18; solve()</script>",
    "cookie and reload": '<script>document.cookie = "a=1"; location.reload()</script>',
    "hidden form": '<form><input type="hidden"></form><script>forms[0].submit()</script>',
}
CHECKS = (
    "Wir prüfen gerade, ob Sie ein Mensch sind.",
    "Veuillez confirmer que vous n'êtes pas un robot.",
    "Estamos comprobando su navegador.",
    "Confirme que você não é um robô.",
    "Подтвердите, что вы не робот.",
    "Sprawdzanie Twojej przeglądarki",
    "正在验证您是否是真人。",
    "ロボットではないことを確認してください。",
    "Checking the site connection security",
    "Cookies must be enabled",
    "This check protects our archive from malicious crawlers.",
)
NOT_FOUND = (
    "Sorry, we can't find that page",
    "Lehte ei leitud",
    "Strona nie została odnaleziona",
    "Pàgina no trobada",
    "Diese Seite wurde leider nicht gefunden",
    "Сторінка не знайдена",
    "تعذر العثور على الصفحة",
    "頁面沒有找到",
    "Pagină inexistentă",
    "Ukurasa haujapatikana",
    "Oups ! Page introuvable",
    "Página no encontrada",
    "Ошибка 404: страница не найдена",
    "お探しのページは見つかりませんでした",
    "抱歉，您访问的页面不存在",
    "404 - Ukurasa haupo",
)
APOLOGY = "<p>Huenda umehamishwa au umefutwa, kwa hiyo tafadhali rudi mwanzoni.</p>" * 5
COOKIES = "Nous et nos 140 partenaires utilisons des cookies pour choisir vos publicités."
CONSENT = f"<p>{COOKIES}</p><button>Accepter et continuer</button>"
NOTICE = "<p>The fuel berth closes on 9 March for a week, while both of its tanks are replaced.</p>"

CASES = {
    Verdict.GOOD: {
        "contact form with a captcha": page(
            f'{NOTICE}<form><textarea></textarea><div class="g-recaptcha"></div></form>'
        ),
        "notice with a captcha's badge": framed(f'{NOTICE}<div class="grecaptcha-badge"></div>'),
        "notice with a firewall's usual script": page(
            f'{NOTICE}<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>'
        ),
        "puzzle of the week": page(f'<h1 id="challenge">Challenge 7</h1>{NOTICE}', head=ANALYTICS),
        "notice beside a login box": page(f'{NOTICE}<aside><input type="password"></aside>'),
        "notice under a cookie banner": page(f'{NOTICE}<div role="dialog">{CONSENT}</div>'),
        "notice and banner as Markdown": markdown(f"{NOTICE[3:-4]}\n\n{COOKIES}\n\nAccepter"),
        "table of contents with heavy script": page(f"<h1>Index</h1>{MENU * 6}", head=BUNDLES),
        "notice above an unmarked banner": page(
            f"{NOTICE}<div><p>We use cookies.</p><button>Accept</button></div>"
        ),
        "question titled with an error": framed(NOTICE, title="File not found - Forum"),
        "recipe": page("<p>Bake the cookies for twelve minutes.</p><button>Print</button>"),
        "question about a 404": framed(NOTICE, title="Page not found after a deploy"),
        "question about an error": framed(f"<h1>npm: command not found</h1>{NOTICE}"),
        "room 404": framed(f"<h1>Room 404</h1>{NOTICE}"),
        "reference on 404": markdown(APOLOGY, "404 Not Found - HTTP", f"{URL}/status/404"),
        "one sentence": page("<p>Closed today.</p>"),
        "one word with analytics": page("<p>Closed</p>", head=ANALYTICS),
        "one sentence with heavy script": page("<p>The cap is 40 seats.</p>", head=BUNDLES),
        "one sentence beside a widget": page(
            '<p>The cap is 40 seats.</p><div id="app"></div>', head=ANALYTICS
        ),
        "one sentence and a noscript": page(
            "<noscript>Please enable JavaScript.</noscript>"
            "<p>Version 2.1 fixes an overflow in the parser, so upgrade as soon as you can.</p>"
        ),
        "refreshes itself": page(
            "<p>All is well.</p>", head='<meta http-equiv="refresh" content="5">'
        ),
        "sends only those without script elsewhere": page(
            "<p>All is well.</p>", head=f"<noscript>{REFRESH}</noscript>"
        ),
        "article that redirects": page(ARTICLE, head=REFRESH),
        "rendered app": page(f'<div id="root">{ARTICLE[:150]}</div>', head=BUNDLES),
        "rendered figure": page('<div id="root"><p>The cap is 40 seats.</p></div>', head=BUNDLES),
        "Chinese": page("<p>今天天气很好，我们去公园散步吧</p>", head=BUNDLES),
        "short article about walls": page(ABOUT_WALLS, title="Just a moment: how walls work"),
        "long article about walls": page(
            ABOUT_WALLS * 30, title="Just a moment...", challenged=True
        ),
        "article with a captcha on its form": page(ARTICLE[:750], challenged=True),
        "article that ends in a login prompt": page(ARTICLE + "<p>Sign in to continue.</p>"),
        "short answer about an error": page(
            "<p>MySQL says this when the password is wrong.</p>", title="Access denied - Help"
        ),
        "short answer that quotes a marker": page(
            "<p>Look for <code>_cf_chl_opt</code> in the source.</p>"
        ),
        "how to enable script": page(
            "<p>Enable JavaScript in the settings. The switch is under Privacy, near the bottom"
            " of the list, and takes effect after the tab has been reloaded.</p>"
        ),
        "data that looks like a wall": Fetched(URL, b'["Access denied"]', "application/json"),
    },
    Verdict.MISSING: {
        **{f"titled {title}": framed(APOLOGY, f"{title} | Harbour") for title in NOT_FOUND},
        **{f"headed {text}": markdown(f"# {text}\n\n{APOLOGY}") for text in NOT_FOUND[:-1]},
        "unlisted, with 404 in its title": framed(
            APOLOGY, "Kosa 404 limetokea", '<meta name="robots" content="noindex">'
        ),
        "marked as the error page": framed(f'<div class="error-404">{APOLOGY}</div>'),
        "status given in the head": framed(
            APOLOGY, head='<meta name="prerender-status-code" content="404">'
        ),
        "sent to the error page": markdown(APOLOGY, url="https://example.com/errors/404.html"),
        "among a reader's menus": markdown("[A section](/a)\n" * 400 + "# Page not found"),
        "long 404": page(ARTICLE, status=404),
        "410": page("", status=410),
        "404 whose status was lost": page("<p>We looked everywhere.</p>", title="404 Not Found"),
    },
    Verdict.WALL: {
        **{name: page(WAIT + markup) for name, markup in CHALLENGES.items()},
        **{notice: markdown(notice) for notice in CHECKS},
        "widget inside the site's frame": framed(WAIT + CHALLENGES["widget"]),
        "login form in any language": framed(f'{WAIT}<form><input type="password"></form>'),
        "sent to log in": markdown("Karibu tena, rafiki yetu.", url=f"{URL}/login?next=/x"),
        "consent in any language": page(f"<main>{CONSENT}</main>"),
        "consent at length": markdown(COOKIES * 50, url="https://consent.example.com/?next=x"),
        "consent with an unknown button": page(f"<p>{COOKIES}</p><button>Sawa</button>"),
        "challenge that explains itself": page(WAIT * 12 + CHALLENGES["script"]),
        "consent over nothing": framed(f'<div role="dialog">{CONSENT}</div>'),
        "consent as Markdown": markdown(f"{COOKIES}\n\nAccepter et continuer"),
        **{str(status): page(ARTICLE, status=status) for status in (401, 403, 429)},
        "challenge under 200": page("<p>Hold on.</p>", title="Just a moment..."),
        "challenge under 503": page(
            "<h1>Checking your browser before accessing example.com.</h1>"
            "<p>This process is automatic. Your browser will redirect shortly.</p>",
            status=503,
        ),
        "challenge with no text": page(
            "", head="<script>window.gokuProps = {}</script>", status=202
        ),
        "challenge as a reader's Markdown": Fetched(
            URL, "example.com\n===", title="Just a moment…"
        ),
        "challenge that the reader saw": Fetched(URL, "One more step", challenged=True),
        "captcha": page("<p>Please verify you are a human to continue.</p>"),
        "refusal": page(
            "<h1>Access Denied</h1><p>You don’t have permission to access this server.</p>"
            "<p>Reference #18.2d351ab8.1557333295.a4e16ab</p>",
            title="Access Denied",
        ),
        "login prompt": page("<h1>Members</h1><p>Sign in to continue.</p>"),
        "login form": page(
            '<p>Welcome back, good to see you.</p><form><input type="password"></form>',
            title="Log in | Harbour",
        ),
        "consent": page("<p>We use cookies and data.</p>" * 9, title="Before you continue to Maps"),
    },
    Verdict.SHELL: {
        "application that loads a captcha": page(
            '<div id="root"></div><script src="/recaptcha/api.js"></script>'
        ),
        "asks for script in any language": page(
            "<noscript><h1>JavaScript haipatikani.</h1><p>Tafadhali washa JavaScript kwenye"
            " kivinjari chako ili uendelee kutumia tovuti hii.</p></noscript>",
            head=ANALYTICS,
        ),
        "a file's viewer": page(WAIT, title="ripoti.pdf - Hifadhi", head=ANALYTICS),
        "empty root": page('<div id="root"></div><script src="/app.js"></script>'),
        "empty root under a heading": page(
            '<h1>Harbour</h1><div id="app" class="x"></div><p>© 2024 The Harbour Office</p>'
            '<script src="/app.js"></script>'
        ),
        "asks for script": page("<p>You need to enable JavaScript to run this app.</p>"),
        "loading": page("<p>Loading…</p>"),
        "loading as a reader's Markdown": Fetched(URL, "[Home](https://example.com)\n\nLoading..."),
        "redirect stub": page("<p>Diese Seite ist umgezogen.</p>", head=REFRESH),
        "script's redirect": page(
            '<p>Страница переехала.</p><script>location.replace("/a")</script>'
        ),
        "redirect stub as a reader's Markdown": Fetched(URL, "You should have been redirected."),
        **{
            notice: page(f'<div id="root"><p>{notice}</p></div><script src="/a.js"></script>')
            for notice in (
                "Die Seite wird geladen, bitte warten.",
                "読み込み中です...",
                "กำลังโหลด โปรดรอสักครู่",
            )
        },
        "trails off beside script": page("<p>Sayfa yükleniyor…</p>", head=ANALYTICS),
        "menus beside heavy script": page(MENU, head=BUNDLES),
    },
    Verdict.ERROR: {
        "400": page("<p>Bad request.</p>", status=400),
        "long 500": page(ARTICLE, status=500),
        "502 whose status was lost": page("<h1>502 Bad Gateway</h1>", title="502 Bad Gateway"),
    },
    Verdict.EMPTY: {
        "blank page": page(" "),
        "reader's empty success": Fetched(URL, "\n", title="Harbour"),
    },
}


@pytest.mark.parametrize(
    ("fetched", "expected"),
    [
        pytest.param(fetched, verdict, id=f"{verdict.name}: {name}")
        for verdict, cases in CASES.items()
        for name, fetched in cases.items()
    ],
)
def test_verdict(fetched, expected):
    document = parse(fetched)
    titled = replace(document, title=fetched.title or document.title)
    assert judge(fetched, titled, fetched.url if expected is Verdict.GOOD else URL) == expected


def verdict_of(fetched):
    return judge(fetched, parse(fetched))


def test_a_consent_form_is_a_wall_in_any_language():
    form = '<form action="/consent/save"><button>Kubali</button></form>'
    assert verdict_of(page(WAIT + form)) is Verdict.WALL
    assert verdict_of(framed(NOTICE + form)) is Verdict.GOOD


def test_a_long_request_for_consent_is_a_wall_unless_that_is_the_subject():
    text = f"<p>{COOKIES * 40}</p><p>Accepter et continuer</p>"
    assert verdict_of(page(text)) is Verdict.WALL
    assert verdict_of(page(text, "Nos cookies")) is Verdict.GOOD


@pytest.mark.parametrize(
    ("asked", "final", "gone"),
    [
        ("/papers/silt", "/?utm_source=old", True),
        ("/papers/silt", "/?p=12", False),
        ("/blog/2019/silt", "/blog/", True),
        ("/blog/index.html", "/blog/", False),
        ("/blog", "/blog/", False),
    ],
)
def test_a_redirect_upwards_is_doubted(asked, final, gone):
    fetched = replace(page(ARTICLE), url=f"https://example.com{final}")
    assert bool(doubts(fetched, parse(fetched), f"https://example.com{asked}")) is gone
