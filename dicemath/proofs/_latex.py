"""A certificate as a written proof, which follows the checker's argument step by step."""

import math
import re
from collections.abc import Hashable
from fractions import Fraction

from dicemath._base.printing import latex_text, shortened
from dicemath.proofs import _latex_games
from dicemath.proofs._typesetting import commas, decimal, display, equation, fraction
from dicemath.proofs.checker import Data, hits_of, shares_of, statement

_MOST_SUMMARY_VALUES = 8
_SUMMARY_FRACTION_BITS = 300  # about 90 digits in all, which fill the width of a notebook
_EQUATIONS = {  # that a summary shows, for a certificate with this field
    "die": r"u_0 &= 1, \quad u_n = \sum_k p_k\,u_{n-k}",
    "classes": r"v &= a + vP, \quad \pi = \pi P",
}
_QUOTED_OR_FRACTION = re.compile(r"""'.*?'|".*?"|(?<= )(-?\d{1,60}/[1-9]\d{0,59})\b""")
_AS_TEXT = {"$": r"\$", "<": r"$\lt$"}  # in a label, these would start mathematics or HTML


def proof(data: Data, states: list[Hashable]) -> str:
    """The claim and its whole proof, for a LaTeX document."""
    if "states" in data:
        paragraphs = _latex_games.proof(data, states)
    else:
        paragraphs = _PROOFS.get(data["kind"], _track_proof)(data)
    claim = latex_text(statement(data).encode("ascii", "backslashreplace").decode())
    claim = _QUOTED_OR_FRACTION.sub(_stacked, claim)
    body = "\n".join(paragraph for paragraph in paragraphs if paragraph)
    return (
        f"\\noindent\\textbf{{Claim.}} {claim}{{\\sloppy\\par}}\n\n\\medskip\n"
        f"\\noindent\\textit{{Proof.}} {body}\n\\nopagebreak\\hfill\\rule{{1ex}}{{1ex}}\n"
    )


def _stacked(found: re.Match[str]) -> str:
    return f"${fraction(Fraction(found[1]))}$" if found[1] else found[0]


# Running totals.


def _track_proof(data: Data) -> list[str]:
    stays = data["die"].get(0, 0)
    moves = {face: chance / (1 - stays) for face, chance in sorted(data["die"].items()) if face}
    aside = " A throw of 0 changes nothing, so take only the throws that move." if stays else ""
    recurrence = " + ".join(rf"{fraction(p)}\,u_{{n-{k}}}" for k, p in moves.items())
    paragraphs = [
        "Let $u_n$ be the chance that the running total ever equals $n$, so that $u_0 = 1$ and "
        f"$u_n = 0$ for $n < 0$.{aside} The total can reach $n$ only once, by a last throw of $k$ "
        r"from $n-k$. Hence for $n \ge 1$",
        display([f"$u_n = {recurrence}$."]),
        "This fixes each value in turn" + (":" if data["hits"] else "."),
        display(equation(f"u_{{{n}}}", hit) for n, hit in enumerate(data["hits"], 1)),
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
        display(equation(f"s_{{{total}}}", chance) for total, chance in totals),
    ]


def _extreme_argument(data: Data) -> str:
    last = len(data["hits"])
    top_face = max(data["die"])
    best = f"u_{{{data['squares'][0]}}}"
    extreme = "least" if data["kind"] == "least_likely" else "greatest"
    side = "above" if data["kind"] == "least_likely" else "below"
    return (
        rf"For ${data['start']} \le n \le {last}$ the {extreme} of these is ${best}$, at "
        rf"$n = {commas(data['squares'])}$ only. The coefficients of the "
        "recurrence are positive and sum to 1, so each $u_n$ is a weighted average of the "
        f"{top_face} values before it. "
        rf"The {top_face} values $u_{{{last - top_face + 1}}}, \dots, u_{{{last}}}$ all lie "
        f"strictly {side} ${best}$. By induction, so does every later one."
    )


# A fixed number of throws.


def _doubles_proof(data: Data) -> list[str]:
    dice = data["dice"]
    faces = sorted(set(dice[0]).intersection(*dice))
    once = Fraction(sum(math.prod(die[face] for die in dice) for face in faces))
    products = (r" \cdot ".join(fraction(die[face]) for die in dice) for face in faces)
    return [
        "The dice are independent, so on one throw they all show the same face with chance",
        display([f"$q = {' + '.join(products) or 0} = {fraction(once)}$."]),
        "The throws are independent too, so the answer is "
        + equation(f"q^{{{data['in_a_row']}}}", data["chance"])
        + ".",
    ]


def _binomial_proof(data: Data) -> list[str]:
    return [
        rf"Let $p = {fraction(data['p'])}$. The trials are independent, so each choice of the $k$ "
        "that succeed has the same chance, and",
        display([equation(_binomial_tail(data), data["chance"]) + "."]),
    ]


def _binomial_tail(data: Data) -> str:
    n = data["trials"]
    return rf"\sum_{{k={data['at_least']}}}^{{{n}}} {{{n} \choose k}} p^k (1-p)^{{{n}-k}}"


def _roll_proof(data: Data) -> list[str]:
    lines = [f"$X_{{{i}}}$ is ${_mixture(die)}$" for i, die in enumerate(data["dice"])]
    for i, pool in enumerate(data["pools"], len(lines)):
        kinds = zip(pool["counts"], pool["parts"])
        throws = ", ".join(f"{count} of $X_{{{part}}}$" for count, part in kinds) or "no dice"
        if pool["keep"] < sum(pool["counts"]):
            throws += f", taking only the next {pool['keep']} after the lowest {pool['drop']}"
        times = "" if pool["times"] == 1 else f"${pool['times']}$ times "
        lines.append(f"$X_{{{i}}}$ is {times}the sum of {throws}")
    return [
        r"Write $p\,[k]$ for the face $k$ with chance $p$. The roll is the last of these, in which "
        "all throws are independent:",
        display(lines),
        "Each way for the dice to fall has the product of their chances. Adding those for each "
        "total $t$ gives its chance $s_t$:",
        display(equation(f"s_{{{t}}}", p) for t, p in sorted(data["totals"].items())),
    ]


def _mixture(chances: dict[int, Fraction]) -> str:
    return " + ".join(rf"{fraction(p)}\,[{j}]" for j, p in sorted(chances.items()))


_PROOFS = {"doubles": _doubles_proof, "binomial": _binomial_proof, "roll": _roll_proof}


# Notebooks.


def summary(data: Data, states: list[Hashable]) -> str:
    """The statement, the equations and a few values, in the mathematics that a notebook sets."""
    rows = [equations for field, equations in _EQUATIONS.items() if field in data]
    answers = list(_answers(data, states).items())
    rows += [_summary_row(name, value) for name, value in answers[:_MOST_SUMMARY_VALUES]]
    if len(answers) > _MOST_SUMMARY_VALUES:
        rows.append(r"&\;\vdots")
    body = r" \\ ".join(rows)
    claim = re.sub("[$<]", lambda sign: _AS_TEXT[sign[0]], statement(data))
    return f"{claim}\n$$\\begin{{aligned}}{body}\\end{{aligned}}$$"


def _answers(data: Data, states: list[Hashable]) -> dict[str, Fraction]:
    """The values that the statement is about, under the names that the proof gives them."""
    if "totals" in data:
        return {f"s_{{{total}}}": chance for total, chance in data["totals"].items()}
    if "die" in data:
        return {f"u_{{{n}}}": hit for n, hit in hits_of(data).items()}
    if "chance" in data:
        is_tail = data["kind"] == "binomial"
        return {_binomial_tail(data) if is_tail else f"q^{{{data['in_a_row']}}}": data["chance"]}
    if "value" in data:
        return {"v": data["value"]}
    if "mean" in data:
        return {r"\sum_j v_j": data["mean"]}
    return {rf"\pi({_in_a_notebook(states[j])})": share for j, share in shares_of(data).items()}


def _in_a_notebook(state: Hashable) -> str:
    """MathJax has no escapes in text, so any other character is a question mark."""
    text = re.sub(r"[^\w ,.()'-]|_", "?", shortened(state, 40))
    return text if type(state) is int else rf"\text{{{text}}}"


def _summary_row(name: str, value: Fraction) -> str:
    if value.numerator.bit_length() + value.denominator.bit_length() >= _SUMMARY_FRACTION_BITS:
        return rf"{name} & \approx {decimal(value)}"
    if value.denominator == 1:
        return f"{name} &= {value}"
    return rf"{name} &= \frac{{{value.numerator}}}{{{value.denominator}}} \approx {decimal(value)}"
