"""A certificate as a written proof, which follows the checker's argument step by step."""

import re
from collections.abc import Hashable, Iterable
from fractions import Fraction

from dicemath._base.printing import decimal_text, latex_text, scientific, to_text
from dicemath.proofs.checker import Data, statement

_MOST_STACKED_DIGITS = 16  # a stacked fraction is set small, and cannot break across lines
_BREAKABLE_LENGTH = 50  # a number this long may not fit in what is left of a line
_MOST_SUMMARY_VALUES = 8
_SUMMARY_FRACTION_BITS = 300  # about 90 digits in all, which fill the width of a notebook


def proof(data: Data, states: list[Hashable]) -> str:
    """The claim and its whole proof, for a LaTeX document."""
    paragraphs = _track_proof(data) if "die" in data else _chain_proof(data, states)
    body = "\n".join(paragraph for paragraph in paragraphs if paragraph)
    return (
        f"\\noindent\\textbf{{Claim.}} {statement(data)}\n\n\\medskip\n"
        f"\\noindent\\textit{{Proof.}} {body}\n\\hfill\\rule{{1ex}}{{1ex}}\n"
    )


# Running totals.


def _track_proof(data: Data) -> list[str]:
    stays = data["die"].get(0, 0)
    moves = {face: chance / (1 - stays) for face, chance in sorted(data["die"].items()) if face}
    aside = " A throw of 0 changes nothing, so take only the throws that move." if stays else ""
    recurrence = " + ".join(rf"{_fraction(p)}\,u_{{n-{k}}}" for k, p in moves.items())
    paragraphs = [
        "Let $u_n$ be the chance that the running total ever equals $n$, so that $u_0 = 1$ and "
        f"$u_n = 0$ for $n < 0$.{aside} The total can reach $n$ only once, by a last throw of $k$ "
        r"from $n-k$. Hence for $n \ge 1$",
        _display([f"$u_n = {recurrence}$."]),
        "This fixes each value in turn" + (":" if data["hits"] else "."),
        _display(_equation(f"u_{{{n}}}", hit) for n, hit in enumerate(data["hits"], 1)),
    ]
    if data["kind"] == "stopping_totals":
        paragraphs += _stopping_argument(data)
    elif data["kind"] != "hits":
        paragraphs.append(_extreme_argument(data))
    return paragraphs


def _stopping_argument(data: Data) -> list[str]:
    target = data["target"]
    totals = sorted(data["totals"].items())
    return [
        rf"The last throw starts from some $n < {target}$. So the chance of stopping on "
        rf"$t \ge {target}$ is $s_t = \sum_{{n < {target}}} u_n\,p_{{t-n}}$, where $p_k$ is "
        "the coefficient of $u_{n-k}$ above:",
        _display(_equation(f"s_{{{total}}}", chance) for total, chance in totals),
    ]


def _extreme_argument(data: Data) -> str:
    last = len(data["hits"])
    top_face = max(data["die"])
    best = f"u_{{{data['squares'][0]}}}"
    extreme = "least" if data["kind"] == "least_likely" else "greatest"
    side = "above" if data["kind"] == "least_likely" else "below"
    return (
        rf"For ${data['start']} \le n \le {last}$ the {extreme} of these is ${best}$, at "
        rf"$n = {_commas(data['squares'])}$ only. The coefficients of the "
        "recurrence are positive and sum to 1, so each $u_n$ is a weighted average of the "
        f"{top_face} values before it. "
        rf"The {top_face} values $u_{{{last - top_face + 1}}}, \dots, u_{{{last}}}$ all lie "
        f"strictly {side} ${best}$. By induction, so does every later one."
    )


# Markov chains.


def _chain_proof(data: Data, states: list[Hashable]) -> list[str]:
    recurrent = {i for members in data["classes"] for i in members}
    classes = ", ".join(rf"\{{{_commas(members)}\}}" for members in data["classes"])
    return [
        f"Number the states as below. Play starts from $a = {_mixture(data['start'])}$, "
        "and each line gives the chances $P_{ij}$ of the next state $[j]$.",
        _display(_transitions(i, state, data["steps"][i]) for i, state in enumerate(states)),
        f"The classes {classes} are closed, and within each the states all reach one another. "
        "Every other state can reach one of them, and so is transient; call that set $T$. "
        "The mean numbers of visits to $T$ are then the only solution of "
        r"$v_j = a_j + \sum_{i \in T} v_i P_{ij}$. "
        r"On a class $C$, the long-run shares are the only solution of "
        r"$\pi_j = \sum_{i \in C} \pi_i P_{ij}$ whose sum is the chance of entering, "
        r"$\sum_{j \in C} (a_j + \sum_{i \in T} v_i P_{ij})$. Substitution confirms these:",
        _display(
            _equation(rf"\pi_{{{j}}}" if j in recurrent else f"v_{{{j}}}", value)
            for j, value in enumerate(data["values"])
        ),
        _chain_conclusion(data),
    ]


def _transitions(number: int, state: Hashable, step: dict[int, Fraction]) -> str:
    """One row of the transition matrix. An end is written as a state that returns to itself."""
    name = rf"$[{number}]$ \texttt{{{latex_text(ascii(state))}}}"
    if step:
        return f"{name}: ${_mixture(step)}$"
    return f"{name}: an end, so ${_mixture({number: Fraction(1)})}$"


def _mixture(chances: dict[int, Fraction]) -> str:
    return " + ".join(rf"{_fraction(p)}\,[{j}]" for j, p in sorted(chances.items()))


def _chain_conclusion(data: Data) -> str:
    if data["kind"] == "endings":
        return r"Play never leaves an end $j$, so $\pi_j$ is the chance of ending there."
    if data["kind"] == "long_run":
        return r"The share of time tends to $\pi_j$ in a class, and to 0 elsewhere."
    mean = _equation(r"\sum_j v_j", data["mean"])
    return (
        "Every class is an end, and each visit to a transient state is one step, so "
        f"the mean length is {mean}."
    )


# Notebooks.


def summary(data: Data) -> str:
    """The statement, the equations and a few values, in the mathematics that a notebook sets."""
    if "die" in data:
        rows = [r"u_0 &= 1, \quad u_n = \sum_k p_k\,u_{n-k}"]
    else:
        rows = [r"v &= a + vP, \quad \pi = \pi P"]
    answers = list(_answers(data).items())
    rows += [_summary_row(name, value) for name, value in answers[:_MOST_SUMMARY_VALUES]]
    if len(answers) > _MOST_SUMMARY_VALUES:
        rows.append(r"&\;\vdots")
    body = r" \\ ".join(rows)
    return f"{statement(data)}\n$$\\begin{{aligned}}{body}\\end{{aligned}}$$"


def _answers(data: Data) -> dict[str, Fraction]:
    """The values that the statement is about, under the names that the proof gives them."""
    if "totals" in data:
        return {f"s_{{{total}}}": chance for total, chance in data["totals"].items()}
    if "die" in data:
        hits = dict(enumerate(data["hits"], 1))
        return {f"u_{{{n}}}": hits[n] for n in data.get("squares", hits)}
    if "mean" in data:
        return {r"\sum_j v_j": data["mean"]}
    return {rf"\pi_{{{j}}}": data["values"][j] for members in data["classes"] for j in members}


def _summary_row(name: str, value: Fraction) -> str:
    if value.numerator.bit_length() + value.denominator.bit_length() >= _SUMMARY_FRACTION_BITS:
        return rf"{name} & \approx {_decimal(value)}"
    if value.denominator == 1:
        return f"{name} &= {value}"
    return rf"{name} &= \frac{{{value.numerator}}}{{{value.denominator}}} \approx {_decimal(value)}"


# Numbers and lines.


def _fraction(value: Fraction) -> str:
    """A fraction, stacked if it is short, and otherwise with a slash and room for line breaks."""
    numerator = to_text(value.numerator)
    denominator = to_text(value.denominator)
    if denominator == "1":
        text = numerator
    elif len(numerator) + len(denominator) <= _MOST_STACKED_DIGITS:
        return rf"\frac{{{numerator}}}{{{denominator}}}"
    else:
        text = f"{numerator}/{denominator}"
    if len(text) < _BREAKABLE_LENGTH:
        return text
    return re.sub("(.{10})(?=.)", r"\1\\allowbreak\n", text)  # after every ten characters


def _decimal(value: Fraction) -> str:
    """A value to six places, or in scientific notation where that would show under four digits."""
    if 0 < value < Fraction(1, 1000):
        mantissa, exponent = scientific(value.numerator, value.denominator, 3)
        return rf"{mantissa}\times 10^{{{exponent}}}"
    return decimal_text(value.numerator, value.denominator, 6)


def _equation(name: str, value: Fraction) -> str:
    if value.denominator == 1:
        return f"${name} = {_fraction(value)}$"
    return rf"${name} = {_fraction(value)} \approx {_decimal(value)}$"


def _commas(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def _display(lines: Iterable[str]) -> str:
    """Indented lines, or nothing if there are none. Unlike displayed mathematics, they can wrap."""
    body = "\n\n".join(lines)
    return f"\\begin{{quote}}\\raggedright\n{body}\n\\end{{quote}}" if body else ""
