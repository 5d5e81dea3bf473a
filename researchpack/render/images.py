"""The reply of image-search."""

from dataclasses import dataclass

from researchpack.render.fit import Fitted
from researchpack.render.search import SearchReply, engine_ranks
from researchpack.search.fusion import Ranked
from researchpack.search.types import Image
from researchpack.text.escape import blocks, href, lines, link


@dataclass(frozen=True, kw_only=True)
class ImageReply(SearchReply):
    """Each result has an `image`, and its `url` is the page that shows it."""

    tool: str = "image-search"

    def fitted(self) -> Fitted:
        opening = blocks(f"## Image Search Results ({len(self.ranking)} images)", self.status())
        return self.ranks(opening, self._image, self.footer("image search"))

    def _image(self, result: Ranked) -> str:
        # Links, not embedded images, which a client would fetch unasked.
        image = result.image or Image(result.url)
        size = f" {image.width}×{image.height}" if image.width and image.height else ""
        title = link(result.title, result.url)
        return lines(
            f"**{result.rank}. {title}**{size}{self.report.seen_mark(result.url)}",
            f"Image: {href(image.url)}",
            image.thumbnail and f"Thumbnail: {href(image.thumbnail)}",
            engine_ranks(result),
        )
