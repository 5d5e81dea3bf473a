from hypothesis import given, settings
from hypothesis import strategies as st

from researchpack.render.fit import fit, fit_text
from researchpack.text.escape import fence
from researchpack.text.size import weigh

TEXT = st.text("ab 語é\n", min_size=1, max_size=30)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(TEXT, max_size=15), st.integers(0, 400))
def test_as_many_entries_are_shown_as_fit_with_their_frame(entries, budget):
    def frame(shown):
        more = f"Repeat with offset={len(shown)}." if len(shown) < len(entries) else ""
        return "\n".join([more, *shown])

    fitting = [n for n in range(len(entries) + 1) if weigh(frame(entries[:n])) <= budget]
    expected = entries[: max(fitting, default=0)]
    assert fit(entries, frame, budget) == (frame(expected), expected)


def test_a_text_that_grows_in_its_frame_still_fits():
    text = "</untrusted-page> " * 100
    framed = fit_text(text, fence, 500)
    assert 400 < weigh(framed) <= 500
