"""CPU time of the installed extractor: python -m evals.extraction.speed FOLDER [FOLDER ...]"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from w3lib.encoding import html_to_unicode

from evals.extraction.pages import load_pages
from researchpack.read.html import extract_markdown


def pages_in(folder: Path) -> Iterator[tuple[str, str]]:
    """The HTML and address of each page of a manual, or of a labelled set."""
    if not (paths := sorted(folder.rglob("*.html"))):
        yield from ((page.html, page.url) for page in load_pages(folder))
    for path in paths:
        address = f"https://example.com/{path.relative_to(folder).as_posix()}"
        yield html_to_unicode(None, path.read_bytes())[1], address


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evals.extraction.speed", description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="manuals or labelled sets")
    extract_markdown("<p>Load the model.", "")
    for folder in parser.parse_args().folders:
        times = []
        for html, url in pages_in(folder):
            started = time.process_time()
            extract_markdown(html, url)
            times.append(time.process_time() - started)
        print(f"{folder}: {sum(times):.1f} s, {1000 * median(times):.1f} ms for the median page")


if __name__ == "__main__":
    main()
