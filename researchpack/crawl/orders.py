"""What a call asks of a crawl, in the light of the call before it."""

import secrets
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from researchpack.crawl.types import CrawlOrder, CrawlPlan
from researchpack.library.types import Collection

RECENT = 3600  # seconds within which another plan builds on the pages just read


def order_of(collection: Collection) -> CrawlOrder | None:
    fields = collection.about.get("order")
    return CrawlOrder(**{**fields, "plan": CrawlPlan(**fields["plan"])}) if fields else None


def is_done(collection: Collection) -> bool:
    order = collection.about.get("order")
    return not order or collection.about.get("done") == order["id"]


def next_order(collection: Collection, asked: Mapping[str, Any]) -> CrawlOrder:
    """The same call again waits for a crawl or reports it, and only after that repeats it."""
    last, about = order_of(collection), collection.about
    new_id, now = secrets.token_hex(6), time.time()
    asked = {**asked, "is_capped": True} if "max_pages" in asked else asked
    if not last:
        return CrawlOrder(new_id, CrawlPlan(**{"url": collection.source, **asked}), 1, now)
    is_recent = not is_done(collection) or now - collection.updated < RECENT
    is_pending = about.get("reported") != last.id
    plan = replace(last.plan, **asked) if is_pending or "url" not in asked else CrawlPlan(**asked)
    if is_pending and is_recent and plan == last.plan:
        return last
    has_new_aim = _scope(plan) != _scope(last.plan) or plan.query not in (None, last.plan.query)
    goes_further = plan.max_pages > last.plan.max_pages and about.get("waiting")
    adds = has_new_aim or goes_further or plan.is_map != last.plan.is_map
    if not (is_recent if is_pending else adds and now - last.began < RECENT):
        return CrawlOrder(new_id, plan, last.run + 1, now)
    # With no limit given, another question or part of the site may read as many pages again.
    counts_anew = has_new_aim and not (plan.is_map or last.plan.is_map)
    read_before = about.get("read", 0) if counts_anew else last.read_before
    return CrawlOrder(new_id, plan, last.run, last.began, 0 if plan.is_capped else read_before)


def _scope(plan: CrawlPlan) -> object:
    return plan.url, plan.include, plan.exclude
