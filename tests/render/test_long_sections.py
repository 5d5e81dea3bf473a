"""With no model, a few passages of a long section must not pass for all of it."""

import pytest

CHANGES = "\n".join(f"- The option number {n} of the exporter was removed." for n in range(90))
THANKS = "To all. " * 150
PAGE = f"# Release notes\n\n## Breaking changes in 4.0\n\n{CHANGES}\n\n## Thanks\n\n{THANKS}"


@pytest.mark.parametrize(
    ("facet", "is_named"),
    [("breaking changes", True), ("exporter", False), ("release notes", False), ("thanks", False)],
)
async def test_a_long_section_that_a_facet_names_is_pointed_out(connect, web, facet, is_named):
    url = web.site.add(PAGE, headers={"Content-Type": "text/markdown"})
    async with connect() as pack:
        reply = str(await pack.smart_scrape_links([url], facet, max_chars=1000))
        assert ("For all of it" in reply) == is_named
        if is_named:
            section = reply.split("with section `")[1].split("`")[0]
            assert CHANGES in str(await pack.raw_scrape_links([url], section=section))
