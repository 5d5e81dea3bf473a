import pytest

from researchpack.verify.claims import is_supported


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("40 seats", "The cap is forty seats."),
        ("1200.5 euros", "Es kostet 1.200,5 Euro."),
        ("10,000 users", "10\u202f000 utilisateurs"),
        ("$20", "It is $20.00 a month."),
        ("25 seats", "twenty-five seats"),
        ("1.5 million users", "1,500,000 users"),
        ("40 million", "40M downloads"),
        ("40k stars", "40,000 stars"),
        ("40 million", "4000万人"),
        ("2 billion", "2 Milliarden"),
        ("$40 million", "Revenue (in millions): 40"),
        ("one hundred seats", "100 seats"),
        ("上限五十席", "The cap is 50 seats."),
        ("第三方插件十分有用", "Third-party plugins help a lot."),
        ("二〇二四", "2024"),
        ("5GB", "5 gigabytes, or 2 TB on the next plan"),
        ("5 GB", "| Storage, GB | 5 |"),
        ("$12/mo", "12 dollars a month"),
        ("since 2024", "منذ ٢٠٢٤"),
        ("5 May 2024", "2024-05-05"),
        ("needs 3.11", "Python 3.11.7"),
        ("上限40个", "上限是４０个座位"),
        ('called "Soft Cap"', "a **soft** cap"),
        ("see https://a.example/x.", "[docs](https://a.example/x)"),
    ],
)
def test_the_same_fact_in_another_spelling_is_supported(claim, source):
    assert is_supported(claim, source)


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("50 seats", "The cap is 40 seats."),
        ("fifty seats", "The cap is 40 seats."),
        ("Storage is 5 TB", "The cap is 5 seats. Storage is 5 GB."),
        ("$12 a year", "$12 per month"),
        ("€12", "It costs $12."),
        ("30 seconds", "a 30-minute timeout"),
        ("40 million seats", "The cap is 40 seats, of 3 million."),
        ("one hundred seats", "The cap is 40 seats."),
        ("a million seats", "The cap is 40 seats."),
        ("上限五十席", "The cap is 40 seats."),
        ("40万", "The cap is 40 seats."),
        ("40 seats", "The cap is 400 seats."),
        ("45 ms", "It takes 4.5 ms."),
        ("4 ms", "It takes 4.5 ms."),
        ("version 3.1", "version 3.10"),
        ("125 ms", "0.125 ms"),
        ('it is "safe"', "It is unsafe."),
        ("see https://a.example/x", "https://a.example/xyz"),
    ],
)
def test_another_number_quotation_or_address_is_not(claim, source):
    assert not is_supported(claim, source)
