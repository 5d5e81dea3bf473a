"""Keep the names and prices of what a page sells: few words, and the ones that matter most."""

import re
from itertools import compress

from researchpack.read.html.layout import HEADINGS, Layout
from researchpack.read.html.metadata import Metadata, items_in
from researchpack.read.html.outline import Outline

_PRICE = re.compile(
    r"[$€£¥￥₹₩₺] ?\d|\d ?(?:[€₽₴円元원]|kr\b|zł|Kč|руб|грн)|\b(?:USD|EUR|GBP|CHF|Rs\.?) ?\d"
)
_NUMBER = re.compile(r"\d{1,3}(?:[,.' \xa0\u202f]\d{3})+(?!\d)|\d+")
_AMOUNT = re.compile(r"[1-9]\d{0,11}(?:\.\d{1,4})?|0\.\d?[1-9]0*")
_PRICE_SIZE = 70
_OFFER_BLOCKS = 25
_JUST_BELOW = 4  # blocks from a title within which a price is surely its own


def keep_offers(outline: Outline, metadata: Metadata, kept: list[bool]) -> None:
    name = outline.tags.index("h1") if "h1" in outline.tags else None
    if offer := _stated_offer(metadata):
        shown = [
            number
            for number, block in enumerate(outline.blocks)
            if len(block.text) < 2 * _PRICE_SIZE and _shows_amount(block.text, offer[0])
        ]
        if priced := [x for x in shown if _PRICE.search(outline.blocks[x].text)]:
            kept[min(priced, key=lambda block: abs(block - (name or 0)))] = True
    if name is not None:
        reach = _OFFER_BLOCKS if "product" in metadata.types else _JUST_BELOW
        if (price := _first_price(outline, range(name + 1, len(kept))[:reach])) is not None:
            kept[name] = kept[price] = True
    # In a grid of products or plans, what is said of one is of no use without both.
    for card in outline.groups:
        blocks = range(card.start, card.end)
        if card.twins < 3 or len(blocks) > _OFFER_BLOCKS or not any(kept[card.start : card.end]):
            continue
        if (price := _first_price(outline, blocks)) is not None:
            names = [x for x in blocks if outline.tags[x] in HEADINGS]
            names = names or [x for x in blocks if outline.blocks[x].linked == 1]
            kept[price] = kept[max(names, key=outline.sizes.__getitem__, default=price)] = True


def unshown_price(layout: Layout, metadata: Metadata, kept: list[bool]) -> str:
    """A line with the price in the page's data, if it is left for a script to show."""
    offer = _stated_offer(metadata)
    if not offer or any(_shows_amount(x.text, offer[0]) for x in compress(layout.blocks, kept)):
        return ""
    return f"Price: {' '.join(offer)}"


def _stated_offer(metadata: Metadata) -> tuple[str, str] | None:
    """The amount and currency in the data of a page that is about one product."""
    products = [x for x in metadata.items if "product" in str(x.get("@type")).lower()]
    if len({str(x.get("name")) for x in products}) != 1:
        return None
    for offer in (offer for product in products for offer in items_in(product.get("offers"))):
        amount, currency = offer.get("price") or offer.get("lowPrice"), offer.get("priceCurrency")
        if _AMOUNT.fullmatch(str(amount)) and re.fullmatch("[A-Z]{3}", str(currency)):
            return str(amount), str(currency)
    return None


def _shows_amount(text: str, amount: str) -> bool:
    """Whether a text has the amount's whole units, however their thousands are set apart."""
    units = amount.partition(".")[0]
    return any(re.sub(r"\D", "", number) == units for number in _NUMBER.findall(text))


def _first_price(outline: Outline, blocks: range) -> int | None:
    """The first block that is little more than a price."""
    for block in blocks:
        text = outline.blocks[block].text
        is_priced = len(text) < _PRICE_SIZE and _PRICE.search(text)
        if is_priced and sum(map(str.isalpha, text)) < _PRICE_SIZE // 2:
            return block
    return None
