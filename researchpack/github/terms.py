"""What the index takes from a text: the terms to find it by, and the topics that it mentions."""

import posixpath
import re
from urllib.parse import unquote

from researchpack.github.types import Item, topic_of
from researchpack.text.words import CJK, FILLER, UNSPACED, words

MOST_QUERY_TERMS = 64

_HAS_NO_SPACES = re.compile(f"[{CJK}{UNSPACED}]").match
_IDENTIFIER = re.compile(r"\b[A-Za-z0-9]{3,60}\b")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_QUOTED_OR_UNSPACED = re.compile(r'["“`][^"“”`]+["”`]|\S+')

_NAME = r"[\w-]{1,100}/[\w.-]{1,100}"
_NUMBER = re.compile(rf"(?<![\w&/-])({_NAME})?(?:#|GH-)(\d{{1,9}})\b")
_ADDRESS = re.compile(rf"/({_NAME})/(issues|pull|wiki|blob/[^/\s]{{1,100}})/([^\s#?)>\]]{{1,300}})")
_COMMIT = re.compile(r"\b[0-9a-f]{40}\b")
_RELATIVE_LINK = re.compile(r"\]\(([^\s:#?()]{1,300})[#?)\s]")
_WIKI_LINK = re.compile(r"\[\[([^\[\]\n]{1,200})\]\]|\b(\w{1,50}(?:-\w{1,50}){1,20})")


def index_terms(text: str) -> str:
    """Folded words. The parts of `camelCase` names come last, so that phrases stay whole."""
    return " ".join([*_terms(text), *_parts_of_names(text)])


def query_terms(query: str) -> list[str]:
    """FTS5 phrases, each quoted so that nothing in the query is an operator."""
    every = list(dict.fromkeys([*_terms(query), *_parts_of_names(query)]))
    terms = [term for term in every if term not in FILLER] or every
    # Words that were quoted, or joined as in `max_retries`, count for more when found together.
    groups = (_terms(group) for group in _QUOTED_OR_UNSPACED.findall(query))
    terms += dict.fromkeys(" ".join(group) for group in groups if 1 < len(group) <= 12)
    return [
        '"' + term.replace('"', '""') + ('"*' if len(term) == 1 and _HAS_NO_SPACES(term) else '"')
        for term in terms[:MOST_QUERY_TERMS]
    ]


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
    links = [unquote(target) for target in _RELATIVE_LINK.findall(text)]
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


def _terms(text: str) -> list[str]:
    """In a script without spaces, each pair of characters stands as a word."""
    terms = []
    for word in words(text):
        if _HAS_NO_SPACES(word):
            terms += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            terms.append(word)
    return terms


def _parts_of_names(text: str) -> list[str]:
    mixed = (name for name in _IDENTIFIER.findall(text) if not name[1:].islower())
    splits = (_HUMP.split(name) for name in mixed)
    return [part.lower() for parts in splits if len(parts) > 1 for part in parts]
