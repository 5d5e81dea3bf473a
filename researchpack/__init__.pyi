"""The public names. `__init__.py` reads this list, and imports each on first use."""

from .drafts.types import CheckedCitation as CheckedCitation
from .flow.errors import ProviderError as ProviderError
from .library.ranking import LibraryHit as LibraryHit
from .library.ranking import LibraryPage as LibraryPage
from .pack import Pack as Pack
from .papers.types import Paper as Paper
from .papers.types import Patent as Patent
from .passages.cut import Passage as Passage
from .read.html import extract_markdown as extract_markdown
from .read.types import Document as Document
from .read.types import Page as Page
from .read.types import PageImage as PageImage
from .read.types import Reading as Reading
from .render.brief import BriefReply as BriefReply
from .render.citations import CitationsReply as CitationsReply
from .render.classified import ClassifiedReply as ClassifiedReply
from .render.context import ContextReply as ContextReply
from .render.crawl import CrawlReply as CrawlReply
from .render.evidence import EvidenceReply as EvidenceReply
from .render.github import GithubReply as GithubReply
from .render.images import ImageReply as ImageReply
from .render.library import LibraryReply as LibraryReply
from .render.log import Deleted as Deleted
from .render.log import LogList as LogList
from .render.log import LogReply as LogReply
from .render.log import LogText as LogText
from .render.log import Misquote as Misquote
from .render.log import Recorded as Recorded
from .render.pages import PagesReply as PagesReply
from .render.papers import PapersReply as PapersReply
from .render.patents import PatentsReply as PatentsReply
from .render.pictures import PicturesReply as PicturesReply
from .render.reply import Reply as Reply
from .render.research import ResearchReply as ResearchReply
from .render.search import SearchReply as SearchReply
from .research.brief.types import Brief as Brief
from .research.evidence import Evidence as Evidence
from .research.evidence import Match as Match
from .runtime import connect as connect
from .search.fusion import Ranked as Ranked
from .search.types import Hit as Hit
from .settings import Settings as Settings
from .tools.base import InvalidInput as InvalidInput

__version__: str
