"""With no model, ranking alone chooses the quotes."""

import pytest

from researchpack.inquiry import sources
from researchpack.inquiry.following import first_leads


def sections(reply):
    quotes = reply.outcome.quotes
    return [[quotes[n - 1].text for n in part.quotes] for part in reply.outcome.sections]


async def test_subjects_side_by_side_are_searched_for_and_quoted_in_turn(connect, web, publish):
    loud = [
        publish(f"Acme guide {n}", *(f"To rotate logs on day {n}{d}, rotate logs." for d in "123"))
        for n in range(3)
    ]
    quiet = "Old logs are set aside each night by a scheduled job, which you can turn off."
    web.index.set("*", [])
    web.index.set("How do I rotate logs in Acme?", loud)
    web.index.set("How do I rotate logs in Zenith?", [publish("Zenith guide", quiet)])
    async with connect("serper") as pack:
        reply = await pack.research("How do I rotate logs in Acme and in Zenith?")
    assert sections(reply)[0][1] == quiet


def test_a_new_subject_takes_over_the_topic_and_not_the_old_subject():
    _, lead = first_leads("How do I rotate logs in Acme, and how do I do the same in Zenith?", 5)
    assert lead.queries == ("how do I do the same in Zenith? rotate logs",)


async def test_a_clause_that_needs_no_answer_is_not_searched_for_with_it(connect, web, publish):
    web.index.set("*", [publish("Guide", "Deploy Acme with the `rocket_mode` switch turned on.")])
    async with connect("serper") as pack:
        await pack.research("How do I deploy Acme, and which firewall ports need opening first?")
    later = [query for query in web.serper.queries if "firewall" in query]
    assert later and not any("rocket_mode" in query for query in later)


async def test_a_later_part_does_not_repeat_quotes_that_lack_its_words(connect, web, publish):
    how = "Acme rotates its logs every night, and keeps seven of them."
    drawback = "The drawbacks are that Acme pauses while it rotates."
    web.index.set("*", [publish("Guide", how), publish("Notes", drawback)])
    async with connect("serper") as pack:
        reply = await pack.research("When does Acme rotate its logs, and what are its drawbacks?")
    first, second = sections(reply)
    assert how in first and second == [drawback]


async def test_it_reads_further_down_the_results_than_a_model_would(connect, web, publish):
    fact = "The toll on the Varde bridge is 9 crowns."
    others = [publish(f"Walk {n}", f"Walk {n} ends at the Varde river.") for n in range(7)]
    web.index.set("*", [])
    web.index.set("Varde bridge toll", [*others, publish("Prices", fact)])
    async with connect("serper") as pack:
        reply = await pack.research("Varde bridge toll")
    assert sections(reply)[0][0] == fact


async def test_a_page_that_was_read_later_is_not_called_unread(connect, bridge, monkeypatch):
    find, unread = sources.WebFinder.find, [f"{sources.UNREAD} {bridge.urls[0]} (too slow)"]
    unread.append(f"{sources.UNREAD} {bridge.urls[0]}/other (too slow)")

    async def with_failures(*arguments):
        haul = await find(*arguments)
        haul.problems += unread
        return haul

    monkeypatch.setattr(sources.WebFinder, "find", with_failures)
    async with connect("serper") as pack:
        reply = await pack.research(bridge.question)
    assert reply.outcome.problems == unread[1:]


def test_two_tasks_in_one_question_are_two_parts():
    leads = first_leads("How do I add a theme to Acme and deploy the site to Zenith?", 5)
    assert [lead.question for lead in leads] == [
        "How do I add a theme to Acme",
        "How do I deploy the site to Zenith?",
    ]
    assert len(first_leads("How do I sort a list in place and without a copy?", 5)) == 1


async def test_quotes_far_behind_the_best_do_not_fill_the_section(connect, web, publish):
    fact = "The toll on the Varde bridge is 9 crowns."
    others = [publish(f"Walk {n}", f"Walk {n} ends at an old bridge.") for n in range(7)]
    web.index.set("*", [publish("Prices", fact), *others])
    async with connect("serper") as pack:
        [quotes] = sections(await pack.research("Varde bridge toll"))
    assert quotes[0] == fact and len(quotes) == 3


@pytest.mark.parametrize(("asked", "first"), [("Acme log rotation", 1), ("Acme 2 log rotation", 0)])
async def test_a_change_log_leads_only_if_a_version_is_asked_about(
    connect, web, publish, asked, first
):
    texts = ["Log rotation in Acme 2 is weekly.", "Log rotation in Acme 2 is done at night."]
    web.index.set("*", [publish("Release notes", texts[0]), publish("Guide", texts[1])])
    async with connect("serper") as pack:
        assert sections(await pack.research(asked))[0][0] == texts[first]
