"""A figure is borne out only in its own unit."""

import pytest

from researchpack.verify.numbers import Figures


@pytest.mark.parametrize(
    ("claim", "source", "lacking"),
    [
        ("up to 4 GB", "A field holds 1 GB, after a 4-byte header.", ["4 GB"]),
        ("up to 4 GB", "It takes 4 days.", ["4 GB"]),
        ("take 5 g", "Take 5 mg.", ["5 g"]),
        ("12 km long", "It is 12 miles long.", ["12 km"]),
        ("12 km long", "It is 12 kilometres long, and takes 12 minutes.", []),
        ("up to 4 GB", "| Size (GB) |\n| 4 |\n\nIt takes 4 days.", []),
        ("costs $4", "It costs 4 a month.", []),
    ],
)
def test_units_are_compared(claim, source, lacking):
    assert Figures(source).lacking(claim) == lacking
