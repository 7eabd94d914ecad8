from fractions import Fraction

import pytest
from sympy import Rational

from dicemath import DiceError, Distribution, Table, d, explode, hit_probabilities


def test_a_table_equals_a_dict_with_the_same_items():
    table = Table({"b": "1/3", "a": 2})
    assert table == {"a": 2, "b": Fraction(1, 3)} == table
    for other in (
        {"a": 2},
        {"a": 2, "b": "1/3"},
        {"a": 2, "b": None},
        {"a": 2, "c": Fraction(1, 3)},
        3,
    ):
        assert table != other
    assert hash(Table(d(3))) == hash(d(3))


def test_keys_are_sorted_where_they_can_be():
    assert list(Table({3: 1, 1: 1})) == list(reversed(Table({3: 1, 1: 1})))[::-1] == [1, 3]
    assert list(Table({"b": 1, 1: 1, None: 1})) == ["b", 1, None]


def test_a_table_is_read_only_and_an_absent_key_is_an_error():
    table = Table({1: 1})
    with pytest.raises(KeyError):
        table[2]
    with pytest.raises(TypeError):
        table[1] = 2
    with pytest.raises(AttributeError, match="cannot be changed"):
        table.extra = 1
    with pytest.raises(AttributeError, match="cannot be changed"):
        del table._values
    with pytest.raises(TypeError, match="mapping"):
        Table([1, 2])


def test_extremes_give_every_tied_key():
    three = 3 @ d(6)
    assert (three.most_likely(), three.least_likely()) == ((10, 11), (3, 18))
    assert (
        three.most_likely(among=lambda k: k < 8)
        == three.most_likely({7, 3})
        == three.most_likely(7)
        == (7,)
    )
    assert Table({(1, 2): 1, (3,): 2}).most_likely((1, 2)) == ((1, 2),)
    with pytest.raises(DiceError, match="no keys"):
        three.most_likely([])
    with pytest.raises(KeyError):
        hit_probabilities("d6", 5).least_likely(range(1, 9))


def test_group_adds_merged_entries():
    assert d(6).group(lambda k: k > 4) == {False: Rational(2, 3), True: Rational(1, 3)}


def test_long_tables_and_long_fractions_are_visibly_shortened():
    lines = str(300 @ d(6)).splitlines()
    assert len(lines) == 25
    assert lines[12] == "... 1,477 more rows ..."
    assert "..." in lines[0]
    assert lines[0].endswith(f"{6.0**-300:.2e}")
    assert max(map(len, lines)) <= 80
    assert str(explode(d(2))).splitlines()[-1] == "... 21 or more: 0.00098"
    assert str(Table({})) == "(an empty table)"


def test_a_near_certainty_is_not_shown_as_one():
    assert str(Distribution({0: 1, 1: 10**7})).split()[2::3] == ["1.00e-7", ">0.99999"]


def test_html_has_fractions_decimals_and_bars_and_labels_stay_text():
    page = Table({"<script>&": "1/4", "b": "1/2"})._repr_html_()
    assert "<script>" not in page
    assert all(
        part in page
        for part in ("&lt;script&gt;&amp;", ">1/4<", ">0.25000<", "width:80px", "width:160px")
    )
    assert "976 more rows" in d(1000)._repr_html_()
