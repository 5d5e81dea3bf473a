"""GitHub's JSON as items of the index."""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any
from urllib.parse import quote

from researchpack.github.types import Issue, Item, Type, timestamp, topic_of
from researchpack.text.markdown import code_block

MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
SHORTEST_COMMENT = 10  # bytes
LONGEST_PATCH = 8000

# Issue templates are full of these, and GitHub does not show them. In code they are content.
_CODE_OR_HIDDEN = re.compile(
    r"(```.*?(?:```|\Z)|~~~.*?~~~|`[^`\n]*`)|^ {0,3}<!--.*?(?:-->|\Z)|<!--[^<]*?-->", re.S | re.M
)
_GENERATED = re.compile(r"(\.lock|-lock\.\w+|\.sum|\.min\.\w+|\.map|\.svg|\.snap)$")


def issue(repo: str, data: Any) -> Item:
    pull = data.get("pull_request")
    outcome = "merged" if pull and pull.get("merged_at") else data.get("state_reason")
    facts = Issue(
        number=data["number"],
        state=data["state"],
        outcome=outcome and outcome.replace("_", " "),
        labels=tuple(_label(label) for label in data.get("labels") or ()),
        milestone=(data.get("milestone") or {}).get("title"),
        assignees=tuple(user["login"] for user in data.get("assignees") or ()),
        comments=data.get("comments") or 0,
    )
    item = _post(repo, "issue" if pull is None else "pull_request", facts.number, data)
    return replace(item, title=data["title"], issue=facts, noise=False)


def comment(repo: str, data: Any) -> Item:
    return _post(repo, "issue_comment", _number(data["issue_url"]), data)


def review_comment(repo: str, data: Any) -> Item:
    item = _post(repo, "pr_review_comment", _number(data["pull_request_url"]), data)
    return replace(item, path=data.get("path"))


def reviews(repo: str, number: int, entries: list[Any]) -> list[Item]:
    """A pending review is a draft that only the token's owner may see."""
    return [
        replace(
            _post(repo, "pr_review", number, data | {"created_at": data.get("submitted_at")}),
            title=data["state"].replace("_", " ").lower(),
        )
        for data in entries
        if data["state"] != "PENDING"
    ]


def releases(repo: str, web: str, entries: list[Any]) -> list[Item]:
    """So is a draft release."""
    return [
        Item(
            repo,
            "release",
            str(data["id"]),
            topic_of(repo, "release", data["id"]),
            data.get("html_url") or f"{web}/{repo}/releases/tag/{quote(data['tag_name'])}",
            title=_release_title(data["tag_name"], data.get("name") or ""),
            text=visible(data.get("body")),
            author=(data.get("author") or {}).get("login"),
            created=_time(data.get("published_at")),
            updated=_time(data.get("updated_at") or data.get("published_at")),
        )
        for data in entries
        if not data.get("draft")
    ]


def document(repo: str, web: str, branch: str, entry: Any) -> Item:
    """A file in the tree, as yet without its text."""
    path = entry["path"]
    url = f"{web}/{repo}/blob/{quote(branch)}/{quote(path)}"
    return Item(repo, "doc", path, topic_of(repo, "doc", path), url, path, version=entry["sha"])


def diffs(repo: str, data: Any) -> list[Item]:
    """The commit's message, and then each file's patch."""
    sha, commit = data["sha"], data["commit"]
    subject, _, body = commit["message"].partition("\n")
    time = _time((commit.get("committer") or commit.get("author") or {}).get("date"))
    author = (data.get("author") or {}).get("login") or (commit.get("author") or {}).get("name")
    topic = topic_of(repo, "commit", sha)
    message = Item(repo, "diff", sha, topic, data["html_url"], subject, body.strip(), author)
    message = replace(message, created=time, updated=time)
    return [message] + [
        replace(message, name=f"{sha} {path}", title=path, path=path, text=_patch(file))
        for file in data.get("files") or ()
        for path in [file["filename"]]
    ]


def visible(markdown: str | None) -> str:
    text = (markdown or "").replace("\r\n", "\n").lstrip("\ufeff")
    return _CODE_OR_HIDDEN.sub(lambda found: found[1] or "", text).strip()


def repo_of(data: Any) -> str:
    """Where an issue is now, which a transfer may have changed."""
    return "/".join(data["html_url"].split("/")[-4:-2]).lower()


def _post(repo: str, kind: Type, number: int, data: Any) -> Item:
    author = (data.get("user") or {}).get("login", "ghost")
    text = visible(data.get("body"))
    return Item(
        repo,
        kind,
        str(number if kind in ("issue", "pull_request") else data["id"]),
        topic_of(repo, "issue", number),
        data.get("html_url", ""),
        text=text,
        author=author,
        maintainer=data.get("author_association") in MAINTAINERS,
        created=_time(data.get("created_at") or data.get("updated_at")),
        updated=_time(data.get("updated_at") or data.get("created_at")),
        noise=author.endswith("[bot]") or len(text.encode(errors="replace")) < SHORTEST_COMMENT,
    )


def _patch(file: Any) -> str:
    patch = file.get("patch")
    if not patch or _GENERATED.search(file["filename"]):
        return ""
    cut = "\n\n[The rest of this patch is not indexed.]" if len(patch) > LONGEST_PATCH else ""
    return code_block(patch[:LONGEST_PATCH].rstrip(), "diff") + cut


def _label(label: Any) -> str:
    return label if isinstance(label, str) else str(label["name"])


def _release_title(tag: str, name: str) -> str:
    return name if tag in name else f"{tag} {name}".strip()


def _number(url: str) -> int:
    return int(url.rpartition("/")[2])


def _time(text: str | None) -> str | None:
    return timestamp(datetime.fromisoformat(text)) if text else None
