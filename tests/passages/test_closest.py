import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from researchpack.passages.cut import cut_passages
from researchpack.passages.rank import Ranker
from researchpack.passages.refining import Refiner

FACTS = {
    "Money": "The subscription costs forty dollars a month.",
    "Animals": "Puppies and kittens are welcome in the office.",
    "Travel": "The nearest airport is an hour away by train.",
    "Health": "A physician visits the building on Mondays.",
    "Python": "Parse it with `ast.literal_eval` or with max\\_depth set to 1,000.",
    "Words": "A literal reading is easy to evaluate, and needs no depth.",
    "Network": "WAL does not [work](https://a.example/w) over a network filesystem.",
    "Earlier": "In 2017 the revenue of the firm was flat.",
    "Later": "In 2018 the revenue of the firm was flat.",
    "Last": "In 2019 the revenue of the firm was flat.",
}
PAGE = "".join(f"## Part {chr(65 + n)}\n\n{fact}\n\n" for n, fact in enumerate(FACTS.values()))


def closest(query, page=PAGE, **options):
    return Ranker(cut_passages(page), **options).closest(query)


def best(query, **options):
    start = closest(query, **options).sentences[0].start
    return next(name for name, fact in FACTS.items() if PAGE.startswith(fact, start))


@pytest.mark.parametrize(
    ("query", "name"),
    [("price", "Money"), ("can I bring my dog?", "Animals"), ("is there a doctor", "Health")],
)
def test_meaning_finds_what_shares_no_word(query, name):
    assert best(query) == name


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("revenue in 2018", "Later"),
        ("FY2019 revenue", "Last"),
        ("a literal reading of literal_eval", "Python"),
        ("max_depth", "Python"),
        ("revenue “Work over a network”", "Network"),
    ],
)
def test_numbers_identifiers_and_phrases_match_exactly(query, name):
    assert (best(query), closest(query).absent) == (name, [])


@pytest.mark.parametrize(
    "query", ["literal_reading", '"network over a filesystem"', "--depth", "201"]
)
def test_a_literal_that_occurs_nowhere_is_missing_and_nothing_stands_in(query):
    found = closest(f"{query} | price")
    assert (found.absent, found.missing) == ([query.strip('"')], [query])
    assert found.sentences == closest("price").sentences


def test_an_absent_name_is_named_while_the_rest_is_still_sought():
    found = closest("is the airport in Lisbon open on Mondays, with 1000 seats")
    assert (found.absent, found.missing) == (["Lisbon"], [])
    assert found.sentences
    assert closest("Where Is The Nearest Harbour").absent == []


@pytest.mark.parametrize("query", ['"don\'t"', '"C++ code"', "1200", "`--force`", '"价格上限"'])
def test_a_literal_is_not_called_absent_for_its_typography(query):
    assert (
        closest(
            query, "Don’t use C\\+\\+\ncode on 1,200 \\--force runs. 产品价格上限是四十。"
        ).absent
        == []
    )


def test_rows_of_figures_follow_the_best_of_them_sooner_than_loose_prose():
    names = ["Wages", "Rent", "Freight", "Dividends paid", "Fuel", "Taxes"]
    rows = "".join(f"| {name} |{' 1,204 |' * 9}\n" for name in names)
    prose = "The board may discuss dividends at the meeting that is held in the spring."
    found = closest("dividends paid", f"{PAGE}## Notes\n\n{prose}\n\n## Accounts\n\n{rows}")
    assert "Dividends" in found.sentences[0].text
    assert all("1,204" in sentence.text for sentence in found.sentences[:6])


def test_matches_are_called_weak_only_when_they_are():
    found = closest("volcanic eruptions near the office | subscription cost")
    assert (found.weak, found.is_weak) == (["volcanic eruptions near the office"], False)


def test_lines_that_only_point_elsewhere_are_not_padding():
    page = (
        "# Vacuum\n\n## Use\n\nVacuum reclaims the space of dead rows.\n\n"
        "## Tips\n\nSee also the vacuum settings.\n\n"
        "## Menu\n\n[Vacuum space](/a) [Vacuum rows](/b)\n\n## See also\n\nFull vacuum of space"
    )
    assert [s.place for s in closest("how does vacuum reclaim space", page).sentences] == ["Use"]


@pytest.mark.parametrize("opening", ["Undo a commit", "To undo a commit, run this:"])
def test_a_term_or_a_colon_brings_what_follows(opening):
    found = closest("undo a commit", f"{PAGE}## Tips\n\n{opening}\n\n```\nxq --zz\n```")
    assert {s.text for s in found.sentences[:2]} == {opening, "```\nxq --zz\n```"}


def test_another_language_is_ranked_by_its_words_alone():
    page = "# A\n\nDie Gebühr beträgt vierzig Euro.\n\n# B\n\nHunde dürfen gerne ins Büro kommen."
    assert [s.place for s in closest("Wie hoch sind Gebühren", page).sentences] == ["A"]


def test_of_several_pages_the_one_whose_title_is_asked_about_wins():
    pages = [cut_passages(f"# {name}\n\nThe quota is ten jobs.") for name in ("Heron", "Osprey")]
    assert Ranker(*pages).closest("osprey quota").sentences[0].source == 1


class Model:
    """Stands in for both optional models, and likes airports."""

    def __init__(self, is_multilingual):
        self.is_multilingual = is_multilingual

    def embedder(self, notes):
        return self

    reranker = embedder

    def scores(self, query, texts):
        return [float("2017" in text) for text in texts]

    def embed(self, text):
        import numpy as np

        return np.array([float("airport" in text or "机场" in text)])


def test_a_reranker_reorders_and_only_a_multilingual_model_crosses_languages():
    assert best("revenue of the firm") != "Earlier"
    assert best("revenue of the firm", refiner=Refiner(Model(False))) == "Earlier"
    assert closest("机场在哪里", refiner=Refiner(Model(False))).sentences == []
    assert best("机场在哪里", refiner=Refiner(Model(True))) == "Travel"


@pytest.mark.filterwarnings("error")
@given(st.text(' \n#|`"_-.1aA漢é[]()', max_size=60), st.text(' |`"_-.1aA漢é\\+', max_size=20))
def test_any_page_can_be_asked_anything(page, query):
    ranker = Ranker(cut_passages(page), [])
    assert set(ranker.closest(query).sentences) <= set(ranker.sentences)
    assert all(0 <= score <= 1 for score in ranker.scores(query))


def test_numpy_waits_until_something_is_ranked():
    code = "import sys, researchpack.runtime; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_bare_table_of_contents_yields_to_the_section_that_it_names():
    titles = ["1. Automatic Checkpoint", "2. Manual Checkpoint", "3. Log Files", "4. Readers"]
    facts = ["It runs by itself once the log has a thousand pages.", *["See the notes."] * 3]
    sections = [f"## {title}\n\n{fact}" for title, fact in zip(titles, facts, strict=True)]
    ranker = Ranker(cut_passages("\n\n".join([*titles, *sections])))
    assert ranker.closest("automatic checkpoint of log files").sentences[0].text in facts


def test_a_sentence_that_the_page_repeats_comes_after_the_others():
    again = "If escape is true, the output has all of its foreign characters escaped."
    other = "Foreign characters are read as they are."
    page = f"## dump\n\n{again}\n\n## encode\n\n{again}\n\n## load\n\n{other}"
    found = closest("foreign characters escaped in output", page).sentences
    assert [sentence.text for sentence in found] == [again, other, again]
