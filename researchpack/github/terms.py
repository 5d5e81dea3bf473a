"""The topics that a text mentions."""

import posixpath
import re
from urllib.parse import unquote

from researchpack.github.types import Item, topic_of
from researchpack.text.markdown import targets_in

_NAME = r"[\w-]{1,100}/[\w.-]{1,100}"
_NUMBER = re.compile(rf"(?<![\w&/-])({_NAME})?(?:#|GH-)(\d{{1,9}})\b")
_ADDRESS = re.compile(rf"/({_NAME})/(issues|pull|wiki|blob/[^/\s]{{1,100}})/([^\s#?)>\]]{{1,300}})")
_COMMIT = re.compile(r"\b[0-9a-f]{40}\b")
_WIKI_LINK = re.compile(r"\[\[([^\[\]\n]{1,200})\]\]|\b(\w{1,50}(?:-\w{1,50}){1,20})")


def mentions(item: Item) -> set[str]:
    """Some of these will not exist, and are never matched."""
    if item.type == "diff" and item.path:
        return set()  # `#123` in code is a colour
    text = f"{item.title}\n{item.text}"
    found = {topic_of(r.lower() or item.repo, "issue", int(n)) for r, n in _NUMBER.findall(text)}
    found |= {topic_of(item.repo, "commit", sha) for sha in _COMMIT.findall(text)}
    for repo, section, rest in _ADDRESS.findall(text):
        name = unquote(rest).rstrip(".,;:")
        if section == "wiki":
            found.add(wiki_topic(repo.lower(), name))
        elif section.startswith("blob"):
            found.add(topic_of(repo.lower(), "doc", name))
        else:
            found.add(topic_of(repo.lower(), "issue", name.partition("/")[0]))
    targets = (re.split("[#?]", target)[0] for target in targets_in(text))
    links = [unquote(target) for target in targets if target and ":" not in target]
    if item.type == "wiki_doc":
        links += [page for link in _WIKI_LINK.findall(text) for page in "".join(link).split("|")]
        found |= {wiki_topic(item.repo, page) for page in links}
    elif item.type == "doc":
        paths = (posixpath.join("/", posixpath.dirname(item.name), link) for link in links)
        found |= {topic_of(item.repo, "doc", posixpath.normpath(path)[1:]) for path in paths}
    return found - {item.topic}


def wiki_topic(repo: str, page: str) -> str:
    slug = posixpath.basename(page).strip().removesuffix(".md").replace(" ", "-")
    return topic_of(repo, "wiki", slug.lower())
