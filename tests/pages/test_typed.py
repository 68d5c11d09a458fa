import pytest

from pages.shared import typed
from riskcore import InputError


@pytest.mark.parametrize(
    ("text", "ratio"),
    [
        ("12,5", 12.5),
        ("1:40", 40),
        ("40:1", 40),
        ("0,125", 0.125),
        ("2,5 %", 39),
        ("1 in 41", 40),
        ("1 000", 1000),
    ],
)
def test_a_ratio_is_read_as_it_was_meant(text, ratio):
    assert typed.ratio(text) == pytest.approx(ratio)


@pytest.mark.parametrize(
    "text", ["", "forty", "1,000", "2:40", "1:2:3", "-3", "100%", "nan", "inf", "1 in 1", "4 0"]
)
def test_what_is_doubtful_is_refused(text):
    with pytest.raises(InputError):
        typed.ratio(text)
