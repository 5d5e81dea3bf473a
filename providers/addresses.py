"""A service's address, whether or not its base URL was given with the API's own path."""

from urllib.parse import urlsplit


def address(base: str, path: str) -> str:
    """`path` under a base that may already end with the start of it, as in `/res/v1`."""
    base, mark, query = base.partition("?")
    given = urlsplit(base).path
    ends = (end for end in range(len(path), 0, -1) if path[end : end + 1] in ("", "/"))
    held = next((end for end in ends if given.endswith(path[:end])), 0)
    return base + path[held:] + mark + query


def root(base: str, usual_path: str) -> str:
    """For a base whose default has a path: a bare host gets that path, and a gateway its own."""
    return base if urlsplit(base).path else address(base, usual_path)
