"""Checks a dicemath certificate against the equations that define its answer.

    python checker.py certificate.json

This file stands alone. It solves nothing: it only substitutes the given numbers, as fractions.
The format is in docs/proofs.md.
"""

import hashlib
import json
import math
import re
import sys
from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from typing import Any

__all__: list[str] = []  # a script; programs use dicemath.proofs.Certificate

FORMAT = "dicemath-certificate"
VERSION = 1
MOST_BYTES = 32 * 2**20
MOST_DIGITS = 50_000  # in a numerator or a denominator
DIGITS_AT_ONCE = 600  # Python's limit on the digits that `int` reads can be set as low as 640

# The fields of each kind of certificate, and the shape of each field.
TRACK = {"die": dict[int, Fraction], "hits": list[Fraction]}
EXTREME = {**TRACK, "start": int, "squares": list[int]}
CHAIN = {
    "states": list[object],
    "start": dict[int, Fraction],
    "steps": list[dict[int, Fraction]],
    "classes": list[list[int]],
    "values": list[Fraction],
}
FIELDS: dict[str, dict[str, Any]] = {
    "hits": {**TRACK, "up_to": int},
    "stopping_totals": {**TRACK, "target": int, "totals": dict[int, Fraction]},
    "least_likely": EXTREME,
    "most_likely": EXTREME,
    "mean_length": {**CHAIN, "mean": Fraction},
    "endings": CHAIN,
    "long_run": CHAIN,
}
DAMAGED = "The certificate is damaged, so get a fresh copy or prove it again"
Data = dict[str, Any]


class Invalid(Exception):
    """The certificate is malformed or false. The message says where."""


def require(holds: object, failure: str) -> None:
    if not holds:
        raise Invalid(failure)


# The mathematics.


def check_chances(chances: dict[int, Fraction], name: str) -> None:
    require(all(p > 0 for p in chances.values()), f"{name} has a chance that is not positive.")
    require(sum(chances.values()) == 1, f"The chances of {name} do not sum to 1.")


def check_hits(data: Data) -> tuple[dict[int, Fraction], list[Fraction]]:
    """A total lands on n by a move of k from n - k. With u[0] = 1, that fixes each u[n]."""
    die = data["die"]
    u = [Fraction(1), *data["hits"]]
    check_chances(die, "the roll")
    require(min(die) >= 0 and max(die) > 0, "The roll must advance, and never go back.")
    move = {k: p / (1 - die.get(0, 0)) for k, p in die.items() if k}  # a 0 changes nothing
    for n in range(1, len(u)):
        arrivals = sum(p * u[n - k] for k, p in move.items() if k <= n)
        require(u[n] == arrivals, f"The recurrence fails at square {n}.")
    return move, u


def check_track(data: Data) -> None:
    move, u = check_hits(data)
    last = len(u) - 1
    if data["kind"] == "hits":
        require(last == data["up_to"], "The hits do not run from 1 to up_to.")
    elif data["kind"] == "stopping_totals":
        target = data["target"]
        require(last == target - 1, "The hits do not run up to the square before the target.")
        totals: dict[int, Fraction] = {}
        for k, p in move.items():  # the last throw starts short of the target and reaches it
            for n in range(max(target - k, 0), target):
                totals[n + k] = totals.get(n + k, 0) + u[n] * p
        for total in sorted(totals | data["totals"]):
            require(
                totals.get(total, 0) == data["totals"].get(total, 0), f"Total {total} is wrong."
            )
        check_chances(data["totals"], "the totals")
    else:
        # Each u[n] is an average of the m before it. So once m in a row lie strictly to one side
        # of a value, all later ones do.
        start = data["start"]
        m = max(move)
        require(
            1 <= start <= last - m + 1, f"The hits must end with {m} squares from the start on."
        )
        best = min(u[start:]) if data["kind"] == "least_likely" else max(u[start:])
        squares = [n for n in range(start, last + 1) if u[n] == best]
        require(squares == data["squares"], "Those are not the extreme squares among the hits.")
        require(best not in u[-m:], f"The last {m} squares do not all pass the extreme strictly.")


def reached(
    edges: Sequence[Iterable[int]], origins: Iterable[int], within: Container[int]
) -> set[int]:
    """The states that can be reached from `origins`, without leaving `within`."""
    found = set(origins)
    todo = list(found)
    while todo:
        new = {j for j in edges[todo.pop()] if j in within and j not in found}
        found |= new
        todo += new
    return found


def check_classes(steps: list[dict[int, Fraction]], classes: list[list[int]]) -> set[int]:
    """The structure that leaves the equations one solution. It returns the recurrent states.

    A closed class whose states all reach each other has one stationary distribution. A state that
    can reach such a class is left for good, so its mean number of visits is finite and unique.
    """
    states = range(len(steps))
    recurrent = {i for members in classes for i in members}
    require(all(classes) and recurrent <= set(states), "A class is empty, or names no state.")
    require(len(recurrent) == sum(map(len, classes)), "The classes overlap.")
    back: list[list[int]] = [[] for _ in states]
    for i, step in enumerate(steps):
        for j in step:
            back[j].append(i)
    for members in classes:
        name = f"The class of state {members[0]}"
        require(reached(steps, members[:1], states) == set(members), f"{name} is not closed.")
        require(
            reached(back, members[:1], set(members)) == set(members), f"{name} is not one class."
        )
    require(reached(back, recurrent, states) == set(states), "A state can reach no class.")
    return recurrent


def check_chain(data: Data) -> None:
    """`values` holds the long-run share of a recurrent state, and the mean visits to any other."""
    start = data["start"]
    steps = data["steps"]
    values = data["values"]
    states = range(len(data["states"]))
    require(len(steps) == len(values) == len(states), "Each state needs one step and one value.")
    rows = {"the start": start} | {f"step {i}": step for i, step in enumerate(steps) if step}
    for name, chances in rows.items():
        check_chances(chances, name)
        require(all(j in states for j in chances), f"There is no such state in {name}.")
    recurrent = check_classes(steps, data["classes"])
    entering = [start.get(j, 0) for j in states]  # from the start and the states that are left
    circling = [values[j] if not steps[j] else 0 for j in states]  # from within a class
    for i in states:
        flow = circling if i in recurrent else entering
        for j, p in steps[i].items():
            flow[j] += values[i] * p
    for j in states:
        balance = circling[j] if j in recurrent else entering[j]
        require(values[j] == balance, f"The balance equation fails at state {j}.")
    for members in data["classes"]:
        held = sum(values[j] for j in members)
        entered = sum(entering[j] for j in members)
        require(held == entered, f"The class of state {members[0]} does not hold what enters it.")
    if data["kind"] == "mean_length":
        require(not any(steps[i] for i in recurrent), "The game may never end.")
        visits = sum(values[i] for i in states if i not in recurrent)
        require(data["mean"] == visits, "The mean is not the sum of the visits.")


def check(raw: Data) -> None:
    data = parse(raw)
    if "die" in data:
        check_track(data)
    else:
        check_chain(data)
    require(
        raw["sha256"] == digest(raw),
        "The equations hold, but the file was changed: its digest differs.",
    )


# What was proved, in words.


def figure(value: Fraction) -> str:
    """The fraction if it fits on a line, or else its size if that fits in a float."""
    if value.numerator.bit_length() + value.denominator.bit_length() < 200:
        return str(value)
    exponent = math.floor(math.log10(value.numerator) - math.log10(value.denominator))
    if abs(exponent) < 300:
        return f"the listed fraction, about {float(value):.6g}"
    return "the listed fraction"


def statement(data: Data) -> str:
    kind = data["kind"]
    if "die" not in data:
        game = f"the listed game of {len(data['states'])} states"
        if kind == "mean_length":
            return f"The mean number of steps in {game} is {figure(data['mean'])}."
        what = "chances of each ending" if kind == "endings" else "long-run shares of time"
        return f"The {what} in {game} are as listed."
    faces = sorted(data["die"])
    scale = math.lcm(*(p.denominator for p in data["die"].values()))
    roll = f"the listed roll of {faces[0]} to {faces[-1]}"
    if faces[-1] - faces[0] < 24 and scale < 10**9:  # few and short enough for a sentence
        weights = (data["die"].get(k, 0) * scale for k in range(faces[0], faces[-1] + 1))
        roll = f"a roll of {faces[0]} to {faces[-1]} with weights {', '.join(map(str, weights))}"
    if kind == "hits":
        return f"For {roll}, squares 1 to {data['up_to']} are hit with the listed chances."
    if kind == "stopping_totals":
        return f"For {roll}, the first total of {data['target']} or more has the listed chances."
    squares = data["squares"]
    which = f"square {squares[0]} is" if len(squares) == 1 else f"squares {str(squares)[1:-1]} are"
    return (
        f"For {roll}, {which} the {kind.replace('_', ' ')} to be hit of all squares from "
        f"{data['start']} on, with chance {figure(data['hits'][squares[0] - 1])}."
    )


# The file.


def digest(raw: Data) -> str:
    content = {name: value for name, value in raw.items() if name != "sha256"}
    return hashlib.sha256(
        json.dumps(content, sort_keys=True, separators=(",", ":")).encode()
    ).hexdigest()


def integer(digits: str) -> int:
    """In pieces, since Python refuses to read a very long integer at once."""
    if len(digits) <= DIGITS_AT_ONCE:
        return int(digits)
    scale: int = 10**DIGITS_AT_ONCE
    return integer(digits[:-DIGITS_AT_ONCE]) * scale + int(digits[-DIGITS_AT_ONCE:])


def convert(value: Any, shape: Any, name: str) -> Any:
    """A JSON value in the shape that `FIELDS` gives for the field `name`."""
    wrong = f"{DAMAGED}: `{name}` does not have the documented form."
    if shape is Fraction:
        require(isinstance(value, str) and re.fullmatch("[0-9]+/[1-9][0-9]*", value), wrong)
        parts = value.split("/")
        require(max(map(len, parts)) <= MOST_DIGITS, f"A number has over {MOST_DIGITS:,} digits.")
        return Fraction(*map(integer, parts))
    kind = getattr(shape, "__origin__", shape)
    require(kind is object or type(value) is kind, wrong)
    if kind is list:
        return [convert(item, shape.__args__[0], name) for item in value]
    if kind is dict:
        require(all(re.fullmatch("0|[1-9][0-9]{0,99}", key) for key in value), wrong)
        return {int(key): convert(item, shape.__args__[1], name) for key, item in value.items()}
    return value


def parse(raw: Any) -> Data:
    """The fields as integers and fractions, once their form is checked."""
    require(
        isinstance(raw, dict) and raw.get("format") == FORMAT, "This is not a dicemath certificate."
    )
    version = raw.get("version")
    kind = raw.get("kind")
    require(type(version) is int and version >= 1, f"{DAMAGED}: no whole version number.")
    require(
        version == VERSION,
        f"This certificate has the later format version {version}. Upgrade dicemath.",
    )
    require(isinstance(kind, str) and kind in FIELDS, f"{DAMAGED}: its kind is unknown.")
    odd = set(raw) ^ {"format", "version", "kind", "sha256", *FIELDS[kind]}
    require(not odd, f"{DAMAGED}: it lacks or adds the fields {sorted(odd)}.")
    return {"kind": kind} | {
        name: convert(raw[name], shape, name) for name, shape in FIELDS[kind].items()
    }


def no_repeats(pairs: list[tuple[str, Any]]) -> Data:
    require(len(dict(pairs)) == len(pairs), f"{DAMAGED}: a key stands twice.")
    return dict(pairs)


def read(content: str | bytes) -> Data:
    """The JSON in a file, in UTF-8, 16 or 32, with or without a byte-order mark."""
    require(len(content) <= MOST_BYTES, f"The file is too large: over {MOST_BYTES >> 20} MiB.")
    try:
        text = content.lstrip("\ufeff") if isinstance(content, str) else content
        raw: Data = json.loads(text, object_pairs_hook=no_repeats)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{DAMAGED}: it is not JSON ({error}).") from None
    return raw


def main(paths: list[str]) -> int:
    try:
        require(
            len(paths) == 1 and paths[0] not in ("-h", "--help"),
            "Usage: python checker.py certificate.json",
        )
        with open(paths[0], "rb") as file:
            raw = read(file.read(MOST_BYTES + 1))
        check(raw)
    except (Invalid, OSError) as error:
        print(f"Not verified. {error}", file=sys.stderr)
        return 2
    print(f"Verified. {statement(parse(raw))}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
