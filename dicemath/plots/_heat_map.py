"""Chances by two numbers at once, as a grid of shaded cells."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, pyplot
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.colors import ListedColormap, Normalize

from dicemath._distributions.tally import Tally
from dicemath.plots._numbers import (
    Number,
    are_whole,
    as_numbers,
    common_step,
    fit_an_axis,
    tick_round_numbers,
)
from dicemath.plots._series import Series
from dicemath.plots._text import key_text, percent_formatter

# The size of a heat map in inches, and how much stays legible along one side.
_MAP_SIZE = (7.5, 6)
_MOST_CELLS = 200
_MOST_FIGURED_CELLS = 12
_MOST_TICKS = 20
_MOST_TICK_CHARACTERS = 60
_TICK_WIDTH = 16
_NAME_WIDTH = 50

# A side is drawn to scale if it is short, or if enough of its places are taken.
_SHORT_SIDE = 40
_MOST_PLACES_PER_VALUE = 5

# The palest blues are left out, so that a rare cell cannot pass for a blank one.
_SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.15, 1, 256)))
_DARK_SHADE = 0.5  # on anything darker, white text reads better than black
_SMALLEST_FIGURE = 0.001


class Part(NamedTuple):
    """One part of a table's keys, with its value in each of them."""

    name: str
    values: list[Number]


class _Side(NamedTuple):
    """How one part is laid out in rows or columns."""

    name: str
    places: list[Number]  # every value that has room kept for it, in order
    step: Number | None  # between places, or None where they are not drawn to scale

    @property
    def places_per_cell(self) -> int:
        return math.ceil(len(self.places) / _MOST_CELLS)

    @property
    def size(self) -> int:
        return math.ceil(len(self.places) / self.places_per_cell)

    def cells(self, values: list[Number]) -> list[int]:
        per_cell = self.places_per_cell
        cell_of = {value: place // per_cell for place, value in enumerate(self.places)}
        return [cell_of[value] for value in values]

    def position(self, place: float) -> float:
        return place if self.step is None else float(self.places[0]) + place * float(self.step)

    def edges(self) -> tuple[float, float]:
        return self.position(-0.5), self.position(self.size * self.places_per_cell - 0.5)


def two_parts(keys: Sequence[Hashable]) -> tuple[Part, Part] | None:
    """The parts of keys that are all pairs of numbers, or all tallies of the same two names."""
    columns = _named_columns(keys)
    if len(columns) != 2:
        return None
    first_name, second_name = columns
    first, second = map(as_numbers, columns.values())
    if first is None or second is None:
        return None
    return Part(first_name, first), Part(second_name, second)


def _named_columns(keys: Sequence[Any]) -> dict[str, Sequence[Any]]:
    if all(isinstance(key, Tally) for key in keys):
        names = sorted({name for key in keys for name in vars(key)})
        return {name: [vars(key).get(name, 0) for key in keys] for name in names}
    if all(isinstance(key, tuple) and len(key) == 2 for key in keys):
        fields = {getattr(key, "_fields", None) for key in keys} - {None}
        shared: Any = fields.pop() if len(fields) == 1 else ("first part", "second part")
        return dict(zip(shared, zip(*keys)))
    return {}


def draw_heat_map(series: Series, parts: tuple[Part, Part], ax: Axes | None) -> Axes:
    """The first part runs across, and the second runs up."""
    if ax is None:
        _, ax = pyplot.subplots(figsize=_MAP_SIZE, layout="constrained")
    across, up = map(_side_for, parts)
    cells = up.cells(parts[1].values), across.cells(parts[0].values)
    sums = np.zeros((up.size, across.size))
    np.add.at(sums, cells, series.values)
    is_blank = sums == 0
    if series.is_distribution:  # all of its keys are possible, even those too rare for a float
        is_blank[cells] = False

    scale = Normalize(min(sums.min(), 0), max(sums.max(), 0) if sums.any() else 1)
    image = ax.imshow(
        np.ma.masked_array(sums, is_blank),
        cmap=_SHADES,
        norm=scale,
        origin="lower",
        extent=(*across.edges(), *up.edges()),
        aspect="auto",
        interpolation="nearest",
    )
    if max(sums.shape) <= _MOST_FIGURED_CELLS:
        for row, column in np.argwhere(~is_blank):
            _write_figure(ax, across.position(column), up.position(row), sums[row, column], scale)
    _style_side(ax.xaxis, across)
    _style_side(ax.yaxis, up)
    ax.grid(False)
    ax.figure.colorbar(image, ax=ax, format=percent_formatter(), label=_scale_name(across, up))
    return ax


def _side_for(part: Part) -> _Side:
    """Keep room for the impossible values in between, unless they would crowd out the rest."""
    values = sorted(set(part.values))
    step = common_step(values)
    count = (values[-1] - values[0]) // step + 1
    if count <= max(_SHORT_SIDE, _MOST_PLACES_PER_VALUE * len(values)) and fit_an_axis(values):
        return _Side(part.name, [values[0] + place * step for place in range(count)], step)
    return _Side(part.name, values, None)


def _write_figure(ax: Axes, x: float, y: float, value: float, scale: Normalize) -> None:
    figure = "<0.1%" if 0 <= value < _SMALLEST_FIGURE else f"{value:.1%}"
    colour = "white" if scale(value) > _DARK_SHADE else "black"
    ax.text(x, y, figure, ha="center", va="center", color=colour, fontsize=8)


def _style_side(axis: Axis, side: _Side) -> None:
    note = " (not to scale)" if side.step is None else ""
    axis.set_label_text(key_text(side.name, _NAME_WIDTH) + note)
    if side.step is not None and len(side.places) > _MOST_TICKS:
        tick_round_numbers(axis, whole=are_whole(side.places))
        return
    texts = [key_text(value, _TICK_WIDTH) for value in side.places]
    stride = math.ceil(len(texts) / _MOST_TICKS)
    shown = texts[::stride]
    axis.set_ticks(list(map(side.position, range(0, len(texts), stride))), shown)
    is_crowded = len(shown) * (max(map(len, shown)) + 1) > _MOST_TICK_CHARACTERS
    if is_crowded and isinstance(axis, XAxis):
        axis.set_tick_params(labelrotation=90)


def _scale_name(across: _Side, up: _Side) -> str:
    if across.places_per_cell == up.places_per_cell == 1:
        return "chance"
    return f"chance in each cell of {across.places_per_cell} by {up.places_per_cell} values"
