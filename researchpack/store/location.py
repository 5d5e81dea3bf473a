"""Where STORE_URL points."""

from pathlib import Path

from researchpack.settings import Settings


def store_location(settings: Settings) -> Path | str:
    """The SQLite file, or the Redis URL."""
    if not settings.store_url:
        return settings.data_folder / "store.db"
    url = settings.store_url.get_secret_value()
    scheme, _, rest = url.partition(":")
    if scheme.lower() != "sqlite":
        return f"{scheme.lower()}:{rest}"
    # Both sqlite:///tmp/a.db and sqlite:////tmp/a.db are in use for /tmp/a.db.
    path = url[len("sqlite:///") :]
    rooted = (
        "/" in path and not path.startswith((".", "~")) and Path("/", path.split("/")[0]).is_dir()
    )
    return Path("/", path) if rooted else settings.path("store_url", path)
