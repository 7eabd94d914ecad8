"""`plot`: chances by outcome."""

import math
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from dicemath._base.errors import DiceError
from dicemath._base.printing import shortened
from dicemath._base.reading import read_choice, read_list
from dicemath.floats._table import Floats
from dicemath.plots._series import Plottable, Series, read_series

# Okabe and Ito's colours. Markers and dashes differ too, so colour is never the only cue.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
_MARKERS = "os^DvPX*"
_DASHES = ["-", "--", "-.", ":"]
_HATCHES = ["", "//"]
_Y_LABELS = {"exactly": "chance", "at_least": "chance of at least", "at_most": "chance of at most"}

# The size of a chart in inches, and how much stays legible across its width.
_CHART_SIZE = (8, 4.5)
_MOST_MARKS = 80  # bars, or markers on a line
_MOST_TICK_LABELS = 40
_TICK_LABEL_WIDTH = 24
_MOST_LEVEL_CHARACTERS = 60  # in all the tick labels together; any more are slanted

_BAR_GROUP_WIDTH = 0.8  # of the space between two keys
_CROWDED_POINTS = 5000  # with so many, matplotlib is slow to find the best place for a legend


def plot(
    *tables: Plottable,
    labels: Iterable[str] | None = None,
    kind: str = "exactly",
    ax: Axes | None = None,
) -> Axes:
    """Draw tables and distributions, exact or float, over one another.

    `kind` is "exactly", "at_least" or "at_most". An open tail is cut where under 0.1% is left,
    and an arrow there says how much.

    >>> from matplotlib import pyplot
    >>> from dicemath import parse
    >>> ax = plot(parse("d20"), parse("2d20kh1"), labels=["plain", "advantage"], kind="at_least")
    >>> ax.get_ylabel()
    'chance of at least'
    >>> pyplot.close(ax.figure)
    """
    read_choice(kind, "kind", _Y_LABELS)
    all_series = [read_series(table) for table in tables]
    if not all_series or not all(series.keys for series in all_series):
        raise DiceError("There is nothing to plot. Give a table or a distribution that has rows.")
    count = len(all_series)
    names = _read_labels(labels, count)
    if ax is None:
        _, ax = pyplot.subplots(figsize=_CHART_SIZE, layout="constrained")

    keys = [key for series in all_series for key in series.keys]
    categories = _categories(keys)
    # Overlaid or cumulative chances read best as lines, but no line should join categories.
    prefers_bars = bool(categories) or (count == 1 and kind == "exactly")
    handles = []
    for index, series in enumerate(all_series):
        places = [categories[key] for key in series.keys] if categories else series.keys
        xs = np.array(places, float)
        handle: BarContainer | Line2D
        if prefers_bars and np.ptp(xs) < _MOST_MARKS:
            handle = _draw_bars(ax, xs, series.heights(kind), index, count)
        else:
            handle = _draw_line(ax, xs, series, kind, index)
        handle.set_label(names[index])
        handles.append(handle)
        _mark_cut_tails(ax, xs, series, index)

    _style_axes(ax, kind, list(categories))
    if labels is not None or count > 1:
        _add_legend(ax, handles, names, crowded=len(keys) >= _CROWDED_POINTS)
    return ax


def percent_formatter() -> FuncFormatter:
    """Tick labels as percentages, with only as many digits as each one needs."""
    return FuncFormatter(lambda value, _position: f"{100 * value:.6g}%")


def _read_labels(labels: Iterable[str] | None, count: int) -> list[str]:
    if labels is None:
        return _default_labels(count)
    given = read_list(labels, "labels")
    if len(given) != count:
        raise DiceError(f"There are {len(given)} labels for {count} tables. Give one each.")
    return [_literal(label) for label in given]


def _default_labels(count: int) -> list[str]:
    return [f"roll {number}" for number in range(1, count + 1)]


def _literal(label: object) -> str:
    """A user's label, with nothing for matplotlib to read as mathematics."""
    return str(label).replace("$", r"\$")


def _categories(keys: list[Hashable]) -> dict[Hashable, int]:
    """A place on the x axis for each key, or nothing if all are integers and place themselves."""
    if all(hasattr(key, "__index__") for key in keys):
        return {}
    return {key: place for place, key in enumerate(dict.fromkeys(keys))}


def _cycled(styles: Sequence[str], index: int) -> str:
    return styles[index % len(styles)]


def _draw_bars(ax: Axes, xs: Floats, heights: Floats, index: int, count: int) -> BarContainer:
    """Draw one of `count` series, whose bars stand side by side around each key."""
    width = _BAR_GROUP_WIDTH / count
    offset = (index - (count - 1) / 2) * width
    return ax.bar(
        xs + offset,
        heights,
        width,
        color=_cycled(_COLOURS, index),
        hatch=_cycled(_HATCHES, index),
        edgecolor="white",  # the colour of the hatching
        linewidth=0,
    )


def _draw_line(ax: Axes, xs: Floats, series: Series, kind: str, index: int) -> Line2D:
    ys = series.heights(kind)
    if series.is_distribution and len(xs) > 1:
        xs, ys = _with_gaps_filled(xs, ys, kind)
    marker = _cycled(_MARKERS, index) if len(xs) <= _MOST_MARKS else ""
    style = marker + _cycled(_DASHES, index)
    (line,) = ax.plot(xs, ys, style, color=_cycled(_COLOURS, index), markersize=4)
    return line


def _with_gaps_filled(xs: Floats, ys: Floats, kind: str) -> tuple[Floats, Floats]:
    """Add a point at both ends of each run of impossible outcomes, so that a line cannot hide it.

    Over such a gap a chance is 0, and a cumulative chance stays level. Outcomes that are evenly
    spaced have no gaps, however far apart they are.
    """
    steps = np.diff(xs)
    spacing = steps.min()
    before_gap = np.flatnonzero(steps > spacing)
    after_gap = before_gap + 1
    if kind == "at_least":
        levels = ys[after_gap]
    elif kind == "at_most":
        levels = ys[before_gap]
    else:
        levels = np.zeros(len(before_gap))
    ends = np.column_stack([xs[before_gap] + spacing, xs[after_gap] - spacing]).ravel()
    places = np.repeat(after_gap, 2)
    return np.insert(xs, places, ends), np.insert(ys, places, np.repeat(levels, 2))


def _mark_cut_tails(ax: Axes, xs: Floats, series: Series, index: int) -> None:
    """Say how much chance lies beyond each end of a series, if any does."""
    colour = _cycled(_COLOURS, index)
    height = 0.12 + 0.06 * index  # as a share of the axes, with a line of text for each series

    def mark(x: float, text: str, alignment: str) -> None:
        ax.axvline(x, ymax=height, color=colour, linestyle=":", linewidth=1)
        transform = ax.get_xaxis_transform()
        ax.text(x, height + 0.01, text, ha=alignment, color=colour, fontsize=9, transform=transform)

    if series.below:
        mark(xs[0], f"← {100 * series.below:.2g}% lower", "left")
    if series.above:
        mark(xs[-1], f"{100 * series.above:.2g}% higher →", "right")


def _style_axes(ax: Axes, kind: str, categories: list[Hashable]) -> None:
    if categories:
        stride = math.ceil(len(categories) / _MOST_TICK_LABELS)
        places = range(0, len(categories), stride)
        texts = [_literal(shortened(categories[place], _TICK_LABEL_WIDTH)) for place in places]
        if sum(map(len, texts)) > _MOST_LEVEL_CHARACTERS:
            ax.set_xticks(places, texts, rotation=60, ha="right")
        else:
            ax.set_xticks(places, texts)
    else:
        whole_numbers = MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
        ax.xaxis.set_major_locator(whole_numbers)
        ax.ticklabel_format(axis="x", style="plain", useOffset=False)
    ax.yaxis.set_major_formatter(percent_formatter())
    ax.set(xlabel="outcome", ylabel=_Y_LABELS[kind], ylim=(0, None), axisbelow=True)
    ax.grid(axis="y", alpha=0.3)
    ax.spines[["top", "right"]].set_visible(False)


def _add_legend(
    ax: Axes, handles: list[BarContainer | Line2D], names: list[str], *, crowded: bool
) -> None:
    # matplotlib drops a label that starts with "_", so the real names are written in afterwards.
    stand_ins = _default_labels(len(names))
    legend = ax.legend(handles, stand_ins, loc="upper right" if crowded else "best")
    for text, name in zip(legend.get_texts(), names):
        text.set_text(name)
