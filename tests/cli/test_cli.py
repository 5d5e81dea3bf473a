import json
import subprocess
import sys
from pathlib import Path

import pytest

from researchpack.catalog import TOOLS
from researchpack.cli import COMMANDS, TOOL_COMMANDS, main


def test_search_prints_markdown_or_the_typed_result(configure, run):
    configure("serper")
    status, out, _ = run("search", "one", "--max-chars", "2000", "two")
    assert (status, out.startswith("## Web Search Results (2 queries")) == (0, True)
    assert len(out) <= 2001
    assert json.loads(run("search", "one", "--json")[1])["ranking"][0]["score"] == 100


def test_extract_selects_the_smart_tools(web, configure, run):
    configure("serper", "llm")
    page = web.site.page(fact="The cap is 40 seats.")
    assert "LLM classified" in run("search", "seats", "--extract", "seat cap")[1]
    assert "## Matches" in run("scrape", page, "--extract", "seat cap")[1]
    assert "Keyword seeds" in run("brief", "compare seat caps")[1]


def test_a_typed_host_is_allowed_but_not_one_that_it_redirects_to(web, configure, run):
    configure(fetch_allow_hosts="")
    page, elsewhere = web.site.page(host=0), web.site.page(host=1)
    out = run("scrape", page, web.site.redirect(elsewhere, host=0))[1]
    assert web.site.article(page).opening in out
    assert web.site.visits(elsewhere) == 0


async def test_only_the_cli_reads_local_files(connect):
    Path("notes.txt").write_text("Seats are capped.")
    async with connect() as pack:
        paths = [str(Path("notes.txt").resolve()), Path("notes.txt").resolve().as_uri()]
        assert "capped" not in str(await pack.raw_scrape_links(paths))


def test_the_cli_reads_local_files(configure, run):
    configure()
    Path("notes.txt").write_text("Seats are capped.")
    out = run("scrape", "notes.txt", "absent.pdf")[1]
    assert "Seats are capped." in out
    assert "cannot read the file" in out


def test_exit_statuses(web, configure, run):
    configure()
    assert run("scrape", web.site.page("missing"))[0] == 1
    status, out, err = run("scrape", web.site.page(), "--offset", "x")
    assert (status, out, "offset" in err) == (2, "", True)
    configure(search_chain="gogle")
    status, _, err = run("search", "x")
    assert (status, err.count("\n"), "SEARCH_CHAIN" in err) == (2, 1, True)


def test_doctor_names_a_refused_key_and_what_is_missing(web, configure, run):
    configure("serper", "jina", "scrapedo")
    web.serper.fail("bad_key")
    status, out, _ = run("doctor")
    assert status == 0
    assert "search: serper > jina" in out
    assert "serper: FAILED, key refused" in out
    assert "credits left" in out
    assert "KERNEL_API_KEY" in out
    assert not any(key in out for key in web.keys)


def test_doctor_says_what_a_missing_tesseract_costs(configure, run, monkeypatch, tmp_path):
    configure("serper")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "OCR (install Tesseract): scanned PDFs need" in run("doctor", "--offline")[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"usage: researchpack {command}" in capsys.readouterr().out


def test_help_and_the_library_import_only_what_they_need():
    script = """
import sys, researchpack.cli
assert not {"pydantic", "anyio"} & sys.modules.keys()
import researchpack.runtime
assert not {"fastmcp", "openai", "selectolax", "numpy", "redis"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_every_tool_is_a_command_under_its_own_name(web, configure, run):
    configure("serper")
    assert set(TOOLS) <= {*COMMANDS, *TOOL_COMMANDS}
    page = web.site.page(fact="The cap is 40 seats.")
    assert "40 seats" in run("smart-scrape-links", page, "--extract", "seat cap")[1]
    assert "raw search" in run("raw-web-search", "seats")[1]
    status, _, error = run("smart-web-search", "seats", "caps")
    assert (status, "extract: required" in error) == (2, True)


@pytest.mark.parametrize("damaged", [slice(0, 4096), slice(4096, None)])
def test_a_damaged_store_is_not_retryable_and_fails_the_doctor(configure, run, tmp_path, damaged):
    configure("serper")
    run("research-log", "start", "seats", "How many?")
    assert run("doctor", "--offline")[0] == 0
    data = bytearray((tmp_path / "data/store.db").read_bytes())
    data[damaged] = b"x" * len(data[damaged])
    (tmp_path / "data/store.db").write_bytes(data)
    status, _, error = run("research-log", "show", "seats")
    assert (status, "Retryable" in error, "restore store.db" in error) == (1, False, True)
    status, out, _ = run("doctor", "--offline")
    assert (status, "store: FAILED" in out) == (1, True)
