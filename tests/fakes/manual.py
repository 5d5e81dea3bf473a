"""A small site to crawl, whose pages have ETags and can be changed."""

import hashlib

from .wire import Reply

WORDS = "amber birch cedar dune ember fjord grove heath inlet juniper kelp larch moss".split()  # noqa: SIM905


def html(title, links=(), text=""):
    """`links` are addresses, or pairs of an address and a label."""
    pairs = (link if isinstance(link, tuple) else (link, "More") for link in links)
    menu = "".join(f'<li><a href="{href}">{label}</a>' for href, label in pairs)
    text = text or f"This page tells of {title}, and of all that a reader should know about it."
    body = f"<nav><ul>{menu}</ul></nav><main><h1>{title}</h1><p>{text}</p></main>"
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"


def sitemap(urls, tag="url"):
    root = "urlset" if tag == "url" else "sitemapindex"
    entries = "".join(f"<{tag}><loc> {url} </loc></{tag}>" for url in urls)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0"?><{root} xmlns="{namespace}">{entries}</{root}>'


class Manual:
    def __init__(self, web):
        self._site = web.site
        self.origin = web.site_urls[0]

    def file(self, path, body, **options):
        return self._site.add(body, url=self.origin + path, **options)

    def page(self, path, links=(), text="", title=None, **options):
        body = html(title or path, links, text)
        etag = f'"{hashlib.sha256(body.encode()).hexdigest()[:12]}"'

        def answer(call):
            is_same = call.headers.get("If-None-Match") == etag
            return Reply("" if is_same else body, 304 if is_same else 200, {"ETag": etag})

        return self.file(path, answer, **options)

    def flat(self, count, **options):
        """/docs/, with links to that many pages."""
        paths = [f"/docs/p{number}.html" for number in range(count)]
        for path in paths:
            self.page(path, ["/docs/"], **options)
        return self.page("/docs/", paths)

    def redirect(self, path, to):
        return self._site.redirect(to, url=self.origin + path)

    def visits(self):
        """The requests for pages."""
        lists = ("robots.txt", "llms.txt", ".xml", ".gz")
        return [call for call in self._site.requests if not call.path.endswith(lists)]

    def asked(self):
        return [call.url.path_qs for call in self.visits()]

    def forget(self):
        self._site.requests.clear()
