from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from researchpack.flow.call import Call
from researchpack.render.images import ImageReply
from researchpack.render.reply import Report
from researchpack.search.filters import Color, FileType, ImageType, Size
from researchpack.search.fusion import fuse
from researchpack.search.queries import scoped
from researchpack.tools.base import Fetching
from researchpack.tools.engine import Engine
from researchpack.tools.parameters import Offset, Text, choice
from researchpack.tools.searching import Engines, PerQuery, StrategyName, typed_filters


@dataclass(frozen=True)
class ImageSearch(Fetching[ImageReply]):
    """Find links to images, and their pages."""

    name = "image-search"
    title = "Image Search"

    query: Text
    _: KW_ONLY
    size: Annotated[Size | None, choice(icon="small", xlarge="large", huge="large")] = None
    type: Annotated[ImageType | None, choice(clip_art="clipart", line_art="lineart")] = None
    color: Annotated[
        Color | None, choice(colour="color", grey="gray", mono="gray", trans="transparent")
    ] = None
    file_type: Annotated[FileType | None, choice(jpeg="jpg")] = None
    count: PerQuery = None
    engines: Engines = None
    strategy: StrategyName = "fallback"
    offset: Offset = 0

    async def run(self, engine: Engine, call: Call) -> ImageReply:
        filters = typed_filters(
            source="images",
            size=self.size,
            image_type=self.type,
            color=self.color,
            file_type=self.file_type,
            count=self.count,
            engines=self.engines,
            strategy=self.strategy,
        )
        answers = await engine.searchers.search_all(scoped([self.query], filters=filters))
        return ImageReply(
            report=Report.of(call), answers=answers, ranking=fuse(answers), offset=self.offset
        )
