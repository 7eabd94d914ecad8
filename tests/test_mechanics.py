import pytest

from tests import mechanics
from tests.figures.mechanics import ANSWERS


@pytest.mark.parametrize("name", ANSWERS)
def test_a_published_mechanic_has_its_known_answer(name):
    assert str(getattr(mechanics, name)()) == ANSWERS[name]
