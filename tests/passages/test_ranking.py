import pytest

from researchpack.passages.bm25 import WordRanker
from researchpack.passages.cut import cut_passages
from researchpack.passages.rank import Ranker, facets


def best_passages(passages, query):
    return Ranker(passages).best_passages(query)


@pytest.mark.parametrize(
    ("query", "right", "wrong"),
    [
        ("what are the rate limits?", "Requests are rate-limited.", "What are the colours?"),
        ("STRASSE Gebühr", "Die Straßengebühren steigen.", "Das Wetter bleibt gut."),
        ("价格上限", "本产品的价格上限是四十元。", "今天天气很好。"),
        ("ｻｰﾊﾞｰ料金", "サーバーの料金は無料です。", "明日は雨です。"),
        ("가격", "이 제품의 가격은 비쌉니다.", "오늘 날씨가 좋습니다."),
        ("ราคาสินค้า", "ตอนนี้ราคาสินค้าสูงขึ้นมาก", "วันนี้ฝนตกหนัก"),
        ("اسعار", "ارتفعت الأَسْعَارُ كثيرا", "الطقس جميل اليوم"),
        ("कीमत", "इसकी क़ीमतें बढ़ गईं।", "कामता आज घर पर है।"),
        ("стоимость елки", "О стоимости ЁЛКИ.", "Сегодня тепло."),
        ("ΟΔΟΣ", "Η οδός είναι κλειστή.", "Ο καιρός είναι καλός."),
        ("ISPARTA izmir", "İzmir ve ısparta.", "Hava güzel."),
        ("duong pho", "Đường phố rất đông.", "Trời hôm nay mưa."),
        ("2024", "عام ٢٠٢٤", "عام ١٩٩٩"),
    ],
)
def test_a_query_finds_its_text_in_any_script_and_spelling(query, right, wrong):
    missed, found = WordRanker([wrong, right]).scores(query)
    assert found > missed == 0


@pytest.mark.parametrize("language", ["C", "C++", "C#"])
def test_languages_that_differ_by_a_sign_are_told_apart(language):
    texts = {"C": "Written in C today.", "C++": "The C++17 headers.", "C#": "用C\\#写的"}
    scores = WordRanker(list(texts.values())).scores(language)
    assert [name for name, score in zip(texts, scores, strict=True) if score] == [language]


def test_facets_are_distinct_and_never_empty():
    assert facets("\ufeff price |  rate\r\nlimits || Price ｜ 价格 | ") == [
        "price",
        "rate limits",
        "价格",
    ]


def test_each_facet_gets_a_passage_before_any_gets_two():
    page = "".join(f"# {n}\n\nThe price of plan {n} is a low price.\n\n" for n in range(9))
    page += "# Else\n\nA refund takes a week, as a rule.\n\n# More\n\nNothing else."
    chosen = best_passages(cut_passages(page), "price | refund")[:2]
    assert [passage.text[:8] for passage in chosen] == ["The pric", "A refund"]


def test_headings_count_and_link_addresses_do_not():
    page = "# Pricing\n\nForty a month.\n\n# Other\n\nSee [this](https://a.example/pricing)."
    assert [p.text for p in best_passages(cut_passages(page), "pricing")] == ["Forty a month."]


@pytest.mark.parametrize("query", ["", " | ", "?!", "zebra migration", "price"])
def test_nothing_is_chosen_without_a_match(query):
    assert best_passages(cut_passages("The station has a prime office."), query) == []
    assert best_passages([], query) == []
