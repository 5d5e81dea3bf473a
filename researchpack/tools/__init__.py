"""The tools. Each is one dataclass, which gives MCP, the CLI and Python their parameters."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from researchpack.catalog import TOOLS

if TYPE_CHECKING:
    from .base import Tool
    from .check_citations import CheckCitations as CheckCitations
    from .crawl_site import CrawlSite as CrawlSite
    from .github_search import GithubSearch as GithubSearch
    from .image_search import ImageSearch as ImageSearch
    from .library_search import LibrarySearch as LibrarySearch
    from .paper_search import PaperSearch as PaperSearch
    from .patent_search import PatentSearch as PatentSearch
    from .raw_scrape_links import RawScrapeLinks as RawScrapeLinks
    from .raw_web_search import RawWebSearch as RawWebSearch
    from .research import Research as Research
    from .research_log import ResearchLog as ResearchLog
    from .search_and_read import SearchAndRead as SearchAndRead
    from .smart_scrape_links import SmartScrapeLinks as SmartScrapeLinks
    from .smart_web_search import SmartWebSearch as SmartWebSearch
    from .start_research import StartResearch as StartResearch


def tool_named(name: str) -> "type[Tool[Any]]":
    """raw-web-search is `RawWebSearch` in `raw_web_search.py`."""
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    tool: type[Tool[Any]] = getattr(module, _class_name(name))
    return tool


def __getattr__(name: str) -> object:
    """A tool's class is imported on first use."""
    for tool in TOOLS:
        if _class_name(tool) == name:
            return tool_named(tool)
    raise AttributeError(name)


def _class_name(tool: str) -> str:
    return tool.title().replace("-", "")
