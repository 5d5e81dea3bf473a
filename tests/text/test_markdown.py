import pytest

from researchpack.text.markdown import without_marks


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("**Bold [link](https://a.example)** and *snake\\_case*", "Bold link and snake_case"),
        ("`a**b` is 2**8, and f(*args) stays", "a**b is 2**8, and f(*args) stays"),
        ("f(*args, **options)", "f(*args, **options)"),
        ("all of src/**/*.py", "all of src/**/*.py"),
        ("cut in **the middle", "cut in the middle"),
    ],
)
def test_without_marks_leaves_what_a_reader_sees(markdown, shown):
    assert without_marks(markdown) == shown
