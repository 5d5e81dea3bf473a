"""The tools by name. It imports nothing, so that `researchpack --help` is instant."""

CORE_TOOLS = (
    "start-research",
    "raw-web-search",
    "smart-web-search",
    "raw-scrape-links",
    "smart-scrape-links",
)
TOOLS = (
    *CORE_TOOLS,
    "search-and-read",
    "paper-search",
    "patent-search",
    "image-search",
    "github-search",
    "research-log",
    "crawl-site",
    "library-search",
    "research",
    "check-citations",
)


def listed_tools(setting: tuple[str, ...]) -> tuple[str, ...]:
    core = CORE_TOOLS if "core" in setting else ()
    chosen = TOOLS if "all" in setting else setting + core
    return tuple(name for name in TOOLS if name in chosen)
