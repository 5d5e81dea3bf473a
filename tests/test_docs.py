"""The docs agree with the code, and their examples run."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from researchpack.cli import main
from researchpack.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REFERENCES = runpy.run_path(str(ROOT / "docs/reference.py"))["PAGES"]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line.partition(" > ")[0], comments=True) for line in lines)
    return [argv[1:] for argv in words if argv[:1] == ["researchpack"] and argv[1] != "serve"]


def name_of(page):
    return page.name


@pytest.fixture
def everything(web, configure):
    configure("serper", "jina", "brave", "llm", scrape_chain="jina", serper_rate=100)
    web.serper.per_second = None


@pytest.mark.parametrize("path", REFERENCES)
def test_a_reference_is_current(path):
    assert (ROOT / path).read_text("utf-8") == REFERENCES[path](), "run `make reference`"


def test_the_example_env_file_gives_the_defaults_when_uncommented():
    defaults = Settings.load()
    Path(".env").write_text(
        re.sub(r"^#(?=\w+=)", "", (ROOT / ".env.example").read_text(), flags=re.M)
    )
    assert Settings.load().model_dump() == defaults.model_dump()


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=name_of)
def test_the_commands_on_a_page_run(page, web, everything, configure, capsys):
    web.github.repo("encode/httpx").issue("Pool timeout after cancel", "It hangs.")
    Path("draft.md").write_text(f"It has a lock file ({web.site.page()}).")
    for argv in commands(page):
        if argv[0] == "crawl":  # it goes to the site itself, so that has to be on loopback
            argv[1] = web.site.page(path="/guide/", host=0, fact="Refunds are paid by card.")
        configure(scrape_chain="direct" if argv[0] == "crawl" else "jina")
        quote = argv[argv.index("--quote") + 1] if "--quote" in argv else "It has a lock file"
        for url in (word for word in argv if word.startswith("https://")):
            web.site.page(url=url, fact=f"{quote} and more.")
        assert main(argv) == 0, (argv, capsys.readouterr())


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p, "python")], ids=name_of)
def test_the_python_on_a_page_runs(page, everything, capsys):
    for source in examples(page, "python"):
        exec(source, {})
    assert "❌" not in capsys.readouterr().out


def test_the_python_examples_pass_mypy(tmp_path):
    sources = [source for page in PAGES for source in examples(page, "python")]
    for number, source in enumerate(sources):
        (tmp_path / f"example_{number}.py").write_text(source, "utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", *tmp_path.glob("example_*.py")]
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


async def test_the_page_on_evidence_shows_a_real_reply(web, connect):
    page = (
        "# Pricing\n\n## Team\n\nTeam costs $12 a month and is limited to 40 seats.\n\n"
        "## Enterprise\n\nTalk to us about single sign-on and audit logs."
    )
    urls = [web.site.add(url="https://acme.example/pricing", markdown=page)]
    web.llm.always({"matches": [{"q": 1, "p": 1, "label": "40 seats on Team"}]})
    async with connect("llm", scrape_chain="jina") as pack:
        reply = await pack.smart_scrape_links(urls, extract="seat limit | refund policy")
    assert f"{reply}\n" in examples(ROOT / "docs/evidence.md", "text")
