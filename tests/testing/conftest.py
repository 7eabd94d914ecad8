import pytest

from dicemath.testing import _rollers
from dicemath.testing._merged import Merged


@pytest.fixture
def replayed(monkeypatch):
    """For a test of what replay does with a roller that merging would answer."""
    monkeypatch.setattr(_rollers, "merged", lambda roller: Merged())


@pytest.fixture(scope="module", params=["merged", "replayed"])
def either_way(request):
    """Replay is only used where merging fails, but it must be right on every roller."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "replayed":
            patch.setattr(_rollers, "merged", lambda roller: Merged())
        yield
