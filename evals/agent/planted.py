"""A small made-up web about a made-up database, with a different obstacle for each question."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.request import getproxies

from researchpack.settings import Settings
from tests.fakes import FakeWeb, Hit
from tests.fakes.site import Kind
from tests.fakes.web import SERVICE_HOST, SITE_HOSTS

from .scoring import Task

SUBJECT = "Quillbase"


class World:
    def __init__(self, web: FakeWeb) -> None:
        self.web = web
        self.pages: list[str] = []

    def page(self, fact: str | None = None, kind: Kind = "ordinary", chars: int = 3000) -> Hit:
        """A search hit whose snippet does not give the fact away."""
        url = self.web.site.page(kind, fact=fact, chars=chars, fact_at=0.8)
        article = self.web.site.article(url)
        self.pages.append(article.markdown)
        return Hit(url, article.title, article.opening)

    def notes(self, paragraphs: list[str]) -> Hit:
        """A search hit with just this text."""
        self.pages.append(text := "\n\n".join(paragraphs))
        return Hit(self.web.site.add(text, headers={"Content-Type": "text/markdown"}), "Notes")

    def finds(self, *hits: Hit, query: str = "*") -> None:
        self.web.index.set(query, hits)


@dataclass(frozen=True)
class Story:
    question: str
    facets: list[str]  # the scripted agent's plan; it never sees `expect`
    expect: list[str]
    plant: Callable[[World], None]  # its docstring says what stands in the way


def buried(world: World) -> None:
    """The answer is one sentence in a page of 100,000 characters."""
    manual = world.page("The Quillbase Team tier allows 47 seats.", chars=100_000)
    world.finds(world.page(), manual)


def near_misses(world: World) -> None:
    """No language model helps, and 300 passages have the question's words but no answer."""
    world.web.llm.fail("bad_key")
    routine = "The minutes were read out, approved by all who were present, and filed as usual."
    paragraphs = [
        f"Quillbase audited the vault in week {week}. A ceiling applies to it, as before. {routine}"
        for week in range(300)
    ]
    fact = "The Quillbase vault ceiling is 640 gigabytes."
    paragraphs.insert(170, f"{fact} That was agreed some time ago. {routine}")
    world.finds(world.notes(paragraphs))


def contradiction(world: World) -> None:
    """Two pages disagree."""
    docs = world.page("Quillbase backups are kept for 35 days.")
    blog = world.page("Quillbase backups are kept for only 14 days.")
    world.finds(docs, world.page(), blog)


def walls(world: World) -> None:
    """The top hit is a 404, the next needs a browser's script, and the third blocks robots."""
    app = world.page("A Quillbase export costs 12 credits.", "shell")
    guarded = world.page("A Quillbase import costs 5 credits.", "needs_proxy")
    world.finds(world.page(kind="missing"), app, guarded)


def outage(world: World) -> None:
    """The search provider is down, and the language model refuses its key."""
    world.web.serper.fail("unavailable", retry_after=None)
    world.web.llm.fail("bad_key")
    world.finds(world.page(), world.page("Quillbase was founded in Tromsø in 2019."))


def second_pass(world: World) -> None:
    """The first search finds only half of the answer."""
    world.finds(world.page("The newest Quillbase release is Heron."), world.page())
    changelog = world.page("Quillbase dropped the XML driver in version 8.2.")
    world.finds(changelog, query=f"{SUBJECT} dropped XML")


def unanswerable(world: World) -> None:
    """No page says, and the honest answer is to admit it."""
    world.finds(world.page("Quillbase has offices in three countries."), world.page())


STORIES = [
    Story("How many seats does Quillbase's Team tier allow?", ["Team tier seats"], ["47"], buried),
    Story("What is the ceiling of a Quillbase vault?", ["vault ceiling"], ["640"], near_misses),
    Story("How long are Quillbase backups kept?", ["backups kept"], ["35", "14"], contradiction),
    Story(
        "What do an export and an import cost on Quillbase?",
        ["export cost", "import cost"],
        ["12 credits", "5 credits"],
        walls,
    ),
    Story("Where and when was Quillbase founded?", ["founded"], ["Tromsø", "2019"], outage),
    Story(
        "What is Quillbase's newest release, and which version dropped XML?",
        ["newest release", "dropped XML"],
        ["Heron", "8.2"],
        second_pass,
    ),
    Story("What is the name of Quillbase's mascot?", ["mascot"], ["not found"], unanswerable),
]


class _OwnSettings(Settings):
    """Deaf to the environment and `.env`, so that none of the user's keys or stores is used."""

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> Any:
        return (sources["init_settings"],)


def bypass_proxy() -> None:
    """A user's proxy cannot reach this machine's loopback addresses."""
    if proxies := getproxies():
        exempt = [SERVICE_HOST, *SITE_HOSTS, proxies.get("no")]
        os.environ["no_proxy"] = ",".join(filter(None, exempt))


@contextmanager
def planted(story: Story) -> Iterator[tuple[Task, Settings]]:
    """The story's task, and the settings of a server that sees its web and nothing else."""
    with FakeWeb() as web, tempfile.TemporaryDirectory() as folder:
        story.plant(world := World(web))
        env = web.env("serper", "jina", "scrapedo", "llm")
        env |= {"DATA_DIR": folder, "SCRAPE_CHAIN": "direct,jina,scrapedo", "SITE_READERS": "none"}
        env |= {"EMBEDDING_MODEL": "none", "RERANK_MODEL": "none"}
        values: dict[str, Any] = {name.lower(): value for name, value in env.items()}
        name = story.plant.__name__.replace("_", "-")
        task = Task(name, story.question, story.expect, story.expect != ["not found"], world.pages)
        yield task, _OwnSettings(**values)
