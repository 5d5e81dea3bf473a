"""With no model, the question's own parts are the plan."""

import pytest

from researchpack.inquiry.following import first_leads

PLANS = {
    "Salt and pepper prices": ["Salt and pepper prices"],
    "price | limits of Acme": ["Price", "Limits of Acme"],
    "What is WAL in SQLite, and what are its limits? How does Redis sync its log?": [
        "What is WAL in SQLite",
        "+What are its limits?",
        "How does Redis sync its log?",
    ],
    "1. Who makes Acme?\r\n2. Who owns Zenith?": ["Who makes Acme?", "Who owns Zenith?"],
    "什么是预写日志？它有哪些缺点？": ["什么是预写日志？", "+它有哪些缺点？"],
}


@pytest.mark.parametrize("question", PLANS)
def test_a_question_is_split_into_its_parts(question):
    leads = first_leads(question, 5)
    assert ["+" * bool(lead.after) + lead.question for lead in leads] == PLANS[question]


def test_a_later_clause_is_searched_for_with_the_subject():
    _, lead = first_leads("How do I deploy Django, and which settings need checking first?", 5)
    assert lead.queries == ("which settings need checking first? Django",)


def test_no_part_is_dropped_when_there_are_too_many():
    parts = [f"Who founded Acme{letter}?" for letter in "abcd"]
    assert [q for lead in first_leads(" ".join(parts), 2) for q in lead.queries] == parts
