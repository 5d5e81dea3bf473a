"""A local Chromium, for pages that need script."""

import os
import shutil
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import anyio
import platformdirs

from researchpack.flow import errors
from researchpack.flow.limits import Policy
from researchpack.provider import Provider
from researchpack.read.types import Fetched

if TYPE_CHECKING:
    from .browser_process import Chromium

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_NO_CHROMIUM = "no Chromium; install it, run `playwright install chromium` or set BROWSER_PATH"


class Browser(Provider):
    is_configured = find_spec("playwright") is not None
    remedy = "install the browser extra"
    loss = "pages that need script go to a hosted reader"
    _chromium: "Chromium | None" = None

    def policy(self, role: str) -> Policy:
        return Policy(25, patience=8, concurrency=4, rests=False)

    async def read(self, url: str) -> Fetched:
        chain = self.settings.scrape_chain  # the default one starts with direct
        if not chain or "direct" in chain[: chain.index(self.name)]:
            # Its requests leave through the same client, and would meet the same wall.
            raise errors.Skipped("only tried on pages that need script")
        return await self.render(url)

    async def render(self, url: str) -> Fetched:
        if not self._chromium:
            if not (self._program or _playwright_has_one()):
                raise errors.Skipped(_NO_CHROMIUM)
            module = await anyio.to_thread.run_sync(
                import_module, ".browser_process", __package__, abandon_on_cancel=True
            )
            self._chromium = self._chromium or module.Chromium(self._program, self.context)
        return await self._chromium.render(url)

    @cached_property
    def _program(self) -> str | None:
        if not (named := self.settings.browser_path):
            return next(filter(None, map(shutil.which, PROGRAMS)), None)
        if program := shutil.which(str(Path(named).expanduser())):  # Windows takes no Path
            return program
        raise errors.Skipped("BROWSER_PATH does not name a program")


def _playwright_has_one() -> bool:
    """Asking Playwright itself would start its driver."""
    default = platformdirs.user_cache_path("ms-playwright", appauthor=False, opinion=False)
    folder = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or default
    return folder == "0" or any(Path(folder).glob("chromium*"))  # 0 keeps them in the package
