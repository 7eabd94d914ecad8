"""Keys, labels and chances as text that matplotlib draws just as it is."""

from matplotlib.ticker import FuncFormatter

from dicemath._base.printing import shortened
from dicemath._distributions.tally import Tally

_LONGEST_LINE = 200


def percent_formatter() -> FuncFormatter:
    """Tick labels as percentages, with only as many digits as each one needs."""
    return FuncFormatter(lambda value, _position: f"{100 * value:.6g}%")


def literal(label: object) -> str:
    """A user's label, with no mathematics in it, and no control character but the line break."""
    lines = (shortened(line, _LONGEST_LINE) for line in str(label).split("\n"))
    return "\n".join(lines).replace("$", r"\$")


def key_text(key: object, width: int) -> str:
    """A key on one line of about `width` characters. A tally is its counts that are not 0.

    >>> key_text(Tally(hit=2, crit=0, miss=1), 20)
    'hit=2, miss=1'
    """
    if isinstance(key, Tally):
        counts = [f"{name}={shortened(n, width)}" for name, n in vars(key).items() if n]
        key = ", ".join(counts) or "all 0"
    return literal(shortened(key, width))
