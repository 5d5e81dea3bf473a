"""Does check-citations catch planted faults, and pass true quotes?

    python -m evals.citations FOLDER... [--seed N]

It samples the .html and .html.gz pages under each folder, and serves them on loopback. Quotes are
taken from the text that Chromium shows, with scripts and the network off, not from our Markdown.
"""

import argparse
import gzip
import os
import random
import re
import shutil
import tempfile
from collections import Counter
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import anyio

import researchpack
from tests.fakes import FakeWeb

PAGES, TRUE_A_PAGE, FAULTS_A_PAGE = 50, 6, 2
FAULTS = ("changed word", "dropped word", "swapped words", "added not", "dead link")
EXPECTED = {"true": "confirmed", "dead link": "dead"}  # any other kind is misquoted
STYLES = (
    "[The page]({url}) says “{quote}”.",
    "It reads: «{quote}» [{n}].",
    "We read “{quote}”[^{n}] there.",
    "It says 「{quote}」 ({url}).",
    "> {quote}\n> — [Source]({url})",
)


class Case(NamedTuple):
    kind: str
    quote: str
    url: str


def shown_sentences(paths: list[Path]) -> list[tuple[str, list[str]]]:
    """Of pages that have enough: the HTML, and its sentences as a reader would copy them."""
    from playwright.sync_api import sync_playwright

    pages = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"],
        )
        tab = browser.new_context(java_script_enabled=False, offline=True).new_page()
        tab.route("**/*", lambda route: route.abort())
        for path in paths:
            body = path.read_bytes()
            html = (gzip.decompress(body) if path.suffix == ".gz" else body).decode(
                errors="replace"
            )
            tab.set_content(re.sub(r"(?i)http-equiv=.?refresh", "", html), wait_until="commit")
            text = tab.evaluate("document.body ? document.body.innerText : ''")
            found = dict.fromkeys(map(str.strip, re.split(r"(?<=[.!?]) (?=[A-Z])|\n", text)))
            sentences = [s for s in found if 8 <= len(s.split()) <= 45 and s.endswith(".")]
            if len(sentences) >= TRUE_A_PAGE + FAULTS_A_PAGE:
                pages.append((html, sentences))
            if len(pages) == PAGES:
                break
        tab.unroute_all(behavior="ignoreErrors")
    return pages


def changed(sentence: str, kind: str, chance: random.Random) -> str:
    words = sentence.split()
    inner = [n for n in range(1, len(words) - 2) if words[n].isalpha() and words[n] != words[n + 1]]
    at = chance.choice(inner or [1])
    words[at : at + 2] = {
        "changed word": ["seldom", words[at + 1]],
        "dropped word": [words[at + 1]],
        "swapped words": [words[at + 1], words[at]],
        "added not": ["not", *words[at : at + 2]],
    }.get(kind, words[at : at + 2])
    return " ".join(words)


def draft_of(cases: list[Case]) -> str:
    body, notes = [], []
    for n, (case, style) in enumerate(zip(cases, cycle(STYLES), strict=False), 1):
        body.append(style.format(quote=case.quote, url=case.url, n=n))
        notes += [f"[{n}] {case.url}"] * ("[{n}]" in style) + [f"[^{n}]: {case.url}"] * (
            "^" in style
        )
    return "\n\n".join([*body, "## References", *notes])


async def score(drafts: list[list[Case]], web: FakeWeb) -> None:
    results = Counter[tuple[str, str]]()
    os.environ.update(web.env())
    with tempfile.TemporaryDirectory() as data:
        async with researchpack.connect(data_dir=data, scrape_chain="direct") as pack:
            for cases in drafts:
                draft = draft_of(cases)
                citations = (await pack.check_citations(draft)).citations
                lines = draft.split("\n")
                by_paragraph = {lines[: c.line - 1].count(""): c for c in citations}
                for number, case in enumerate(cases):
                    citation = by_paragraph.get(number)
                    got = "dead" if citation and citation.dead else citation and citation.verdict
                    results[case.kind, got or "not seen"] += 1
                    if got != EXPECTED.get(case.kind, "misquoted"):
                        print(f"{case.kind}, but {got}: {case.quote}")
                        print(f"    {citation and (citation.reason[:60], citation.passage[:400])}")
    for (kind, got), count in sorted(results.items()):
        print(f"{kind}: {count} {got}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    listed = [sorted(filter(Path.is_file, f.rglob("*.html*"))) for f in options.folders]
    samples = [chance.sample(paths, min(len(paths), 3 * PAGES)) for paths in listed]
    pages = shown_sentences([path for turn in zip(*samples, strict=False) for path in turn])
    faults, cases = cycle(FAULTS), []
    with FakeWeb() as web:
        for html, sentences in pages:
            url = web.site.add(html)
            for at, sentence in enumerate(chance.sample(sentences, TRUE_A_PAGE + FAULTS_A_PAGE)):
                kind = "true" if at < TRUE_A_PAGE else next(faults)
                cited = f"{url}-gone" if kind == "dead link" else url
                cases.append(Case(kind, changed(sentence, kind, chance), cited))
        drafts = [
            chance.sample(part := cases[at : at + 40], len(part)) for at in range(0, len(cases), 40)
        ]
        anyio.run(score, drafts, web)


if __name__ == "__main__":
    main()
