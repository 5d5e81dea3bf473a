from pathlib import Path

import pytest

import researchpack
from researchpack.catalog import CORE_TOOLS, listed_tools
from researchpack.settings import Settings, SettingsError
from researchpack.tools.diagnosis import diagnose


@pytest.mark.parametrize(
    "saved",
    [
        b"SERPER_API_KEY=abc\nSEARCH_CHAIN=jina,serper\nMAX_OUTPUT_CHARS=9000\n",
        b'\xef\xbb\xbfSERPER_API_KEY="abc"\r\nSEARCH_CHAIN=Jina, Serper\r\nMAX_OUTPUT_CHARS=9,000',
        b"export serper_api_key = 'abc' \nSEARCH_CHAIN=jina serper # best\nMAX_OUTPUT_CHARS=9_000\n"
        b"PORT=\nLLM_MODEL=' '\nOTHER=1",
    ],
)
def test_an_env_file_reads_the_same_however_it_was_saved(saved):
    Path(".env").write_bytes(saved)
    settings = Settings.load()
    assert settings.serper_api_key.get_secret_value() == "abc"
    assert (settings.search_chain, settings.max_output_chars) == (("jina", "serper"), 9000)
    assert (settings.port, settings.llm_model) == (3000, None)


def test_an_env_file_in_another_encoding_is_named():
    Path(".env").write_text("PORT=1", encoding="utf-16")
    with pytest.raises(SettingsError, match="UTF-8"):
        Settings.load()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("CONCURRENCY_SEARCH", "many"),
        ("CALL_TIMEOUT", "-1"),
        ("LLM_BASE_URL", "localhost:11434"),
        ("FETCH_ALLOW_HOSTS", "10.0.0.0/99"),
        ("STORE_URL", "postgres://me:secret@db"),
        ("SERPER_API_KEY", "“secret”"),
    ],
)
def test_a_malformed_value_is_named_in_one_line(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(SettingsError, match=f"^{name}: [^\n]+$") as failure:
        Settings.load()
    assert "secret" not in str(failure.value)


def test_concurrency_is_clamped():
    settings = Settings.load(concurrency_search=0, concurrency_kernel=99)
    assert (settings.concurrency_search, settings.concurrency_kernel) == (1, 20)


@pytest.mark.parametrize(
    ("settings", "chain"),
    [
        ({}, ["tavily", "ddgs"]),
        ({"brave_api_key": "k", "serper_api_key": "k"}, ["serper", "brave"]),
        ({"serper_api_key": "k", "search_chain": "ddgs,exa,serper"}, ["ddgs", "serper"]),
    ],
)
async def test_keyless_search_is_used_only_if_nothing_is_configured_or_it_is_named(settings, chain):
    async with researchpack.connect(**settings) as pack:
        assert pack.engine.registry.search_chain == chain


async def test_without_direct_no_site_is_contacted_from_this_machine():
    async with researchpack.connect(scrape_chain="jina") as pack:
        assert pack.engine.registry.site_readers == ["reddit"]


@pytest.mark.parametrize(
    ("setting", "names", "problem"),
    [
        ("search_chain", "ddgs,direct", "direct is not a search provider"),
        ("scrape_chain", "direct,serper", "serper is not a reader of any page"),
        ("scrape_chain", "github,direct", "github is not a reader of any page"),
        ("site_readers", "jina", "jina is not a site reader"),
        ("paper_sources", "brave", "brave is not a paper source"),
        ("paper_sources", "arxive", "no provider arxive; try arxiv, .*"),
        ("search_chain", "exa", "none of its providers is set up; set EXA_API_KEY"),
        ("scrape_chain", "kernel", "none of its providers is set up; set KERNEL_API_KEY"),
    ],
)
async def test_a_chain_that_cannot_work_stops_start_up(setting, names, problem):
    with pytest.raises(SettingsError, match=f"^{setting.upper()}: {problem}$"):
        async with researchpack.connect(**{setting: names}):
            pass


async def test_none_empties_a_chain(web, connect):
    nothing = dict.fromkeys(
        ["search_chain", "scrape_chain", "site_readers", "paper_sources"], "none"
    )
    async with connect(**nothing) as pack:
        assert not any((await diagnose(pack.engine)).chains.values())
        reply = await pack.raw_scrape_links([web.site.add("A page.")])
    assert "no provider is configured" in str(reply)


async def test_keywords_beside_settings_change_a_copy_of_them(monkeypatch):
    settings = Settings.load(serper_api_key="mine", llm_model="small")
    monkeypatch.setenv("BRAVE_API_KEY", "set later")
    async with researchpack.connect(settings, call_timeout=3, llm_model=None) as pack:
        merged = pack.engine.settings
        assert pack.engine.registry.search_chain == ["serper"]
    assert (merged.call_timeout, merged.llm_model, settings.call_timeout) == (3, None, 50)
    with pytest.raises(SettingsError, match="CALL_TIMEOUT"):
        settings.changed(call_timeout="soon")


def test_a_programs_own_settings_do_not_stop_the_library():
    Path(".env").write_text(
        "ALLOWED_ORIGINS=*\nLOG_LEVEL=trace\nAUTH=true\nTOOLS=git,docker\nPORT=8080:80\n"
        "STORE_URL=https://shop.example\nLLM_MODEL=small"
    )
    assert Settings.load().llm_model == "small"
    with pytest.raises(SettingsError, match="PORT"):
        Settings.load(port="8080:80")


def test_an_error_names_the_file_that_it_comes_from():
    Path(".env").write_text("CALL_TIMEOUT=soon")
    with pytest.raises(SettingsError, match=r"\.env\)$"):
        Settings.load()


@pytest.mark.parametrize(
    "typed",
    [
        "research-log,raw-web-search",
        "Raw_Web_Search, research-log",
        '["raw-web-search", "research-log"]',
    ],
)
async def test_tools_takes_a_list_of_names(typed):
    async with researchpack.connect(tools=typed) as pack:
        assert listed_tools(pack.engine.settings.tools) == ("raw-web-search", "research-log")
        assert "smart-scrape-links" not in str(await pack.start_research("compare seat caps"))
    assert listed_tools(Settings.load(tools="core research-log").tools)[:-1] == CORE_TOOLS
    with pytest.raises(SettingsError, match=r"TOOLS: .*raw-web-search"):
        Settings.load(tools="raw-search")


def test_a_placeholder_key_is_left_in_pages():
    settings = Settings.load(llm_api_key="lm-studio", serper_api_key="a1b2c3d4e5")
    assert settings.redact_content("lm-studio a1b2c3d4e5") == "lm-studio [redacted]"
