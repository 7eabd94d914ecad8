import pytest

from dicemath._base import printing


@pytest.mark.parametrize("length", [1, 599, 600, 4300, 4301, 30_000])
def test_integers_of_any_length_go_to_text_and_back(length):
    sevens = (10**length - 1) // 9 * 7
    assert printing.to_text(sevens) == "7" * length
    assert printing.to_text(-sevens) == "-" + "7" * length
    assert printing.from_text("7" * length) == sevens
