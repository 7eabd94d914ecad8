"""What work costs. Every estimate and every constant of cost is here, and nowhere else.

The unit is about a nanosecond of CPython 3 on one core. An estimate counts its algorithm's
operations on long integers, by `product` and `division`. The bare numbers beside those are the
interpreter's overhead for each item, from timings, to one figure. A price within a factor of two
or three is good enough: it only picks between methods, and refuses what would take far too long.

An estimate that knows the size of its answer calls `check_answer` first, so that an answer too
large to hold is refused by its outcomes or its digits.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Sized
from typing import Any, NamedTuple

from dicemath._base import Quotient, Terms, is_numeric
from dicemath._base.limits import capped, check, expect

Dice = Sequence[tuple[Terms, int]]  # each kind of die in a pool, and how many there are
Layer = Mapping[
    Any, Sequence[tuple[Any, Any, int]]
]  # of a graph of rolls: the moves from each node

_DIGITS_PER_BIT = math.log10(2)
_WORD = 30  # bits in one digit of a CPython integer
_KARATSUBA = 70  # digits from which CPython multiplies in n**1.585 steps
_STEP = 100  # one pass of a Python loop, with a dict look-up
_CALL = 6000  # one call of a kernel, on the smallest input
_SYMPY_TERM = 3000  # several times the true cost, since symbolic work cannot be priced ahead

TOO_SMALL_TO_PLAN = 30_000  # choosing a method would take as long as the work
QUICK_CANCELLATION = 5e6  # a polynomial gcd that is taken even where nothing needs it
QUICK_LISTING = 3e8  # a bounded float length that is listed at once
NEAR_TAIL = 1000  # outcomes of a tail that are worth stepping through, and not jumping over
LONG_MODE_SEARCH = 200  # outcomes after which it pays to look for a sharper end to the search
SHORT_BITS = 256  # up to here a plain gcd is the quickest way to reduce a fraction
LONG_BITS = 4096  # up to here one gcd is too quick to be worth a charge

# How far the limits stretch for things that are smaller than a fraction or a state.
FLOATS_PER_OUTCOME = 12
FLOAT_STATES_PER_STATE = 5
BYTES_PER_STATE = 700


# Sizes.


def longest(weights: Iterable[int]) -> int:
    """The bits in the longest weight."""
    return max([weight.bit_length() for weight in weights], default=0)


def multisets(kinds: int, count: int) -> float:
    """How many sorted tuples of `count` items there are, from `kinds` kinds."""
    few, many = sorted((kinds - 1, count))
    if few >= 200:
        return capped(math.inf)
    return capped(math.comb(few + min(many, 10**60), few))


def bits_per_factor(terms: Terms) -> float:
    """The bits that each further factor of `terms` adds to the weights of a product."""
    if is_numeric(terms):
        return math.log2(sum(map(abs, terms.values())))
    return _WORD * longest(terms.values())


def bits_per_coefficient(denominator: Terms) -> float:
    """About how many bits longer each coefficient of `1 / denominator` is than the last."""
    if not is_numeric(denominator):
        return _WORD
    constant = abs(denominator[0])
    rates = (
        math.log2(constant // math.gcd(constant, weight)) / capped(exponent)
        for exponent, weight in denominator.items()
        if exponent
    )
    return max(rates, default=0)


def pool_bits(dice: Dice) -> float:
    """The bits in the total weight of a pool."""
    return sum(capped(count) * bits_per_factor(terms) for terms, count in dice)


# Answers, and single operations.


def answer(count: float, bits: float) -> float:
    """Holding `count` numbers. At 5 a bit, the work limit also keeps memory well under 1 GB."""
    check("outcomes", count)
    bits = capped(bits)
    check("digits", bits * _DIGITS_PER_BIT)
    return capped(count) * (1500 + 5 * bits)


def check_answer(count: float, bits: float) -> None:
    """Refuse an answer of `count` numbers of `bits` bits, if it could not be held."""
    expect(answer(count, bits))


def check_power(number: int, exponent: int) -> None:
    check_answer(1, capped(exponent) * bits_per_factor({0: number}))


def fair_die(sides: int) -> float:
    """Its faces share one fraction, so it takes half of what another answer would."""
    check("outcomes", sides)
    return 750 * sides


def product(bits: float, other_bits: float) -> float:
    """One product of integers, added to a running sum."""
    short = capped(bits) / _WORD + 1
    long = capped(other_bits) / _WORD + 1
    if short > long:
        short, long = long, short
    if short > _KARATSUBA:
        short = 1.3 * _KARATSUBA * (short / _KARATSUBA) ** 0.585
    return _STEP + long * (2 + 1.3 * short)


def division(bits: float, other_bits: float) -> float:
    """One long division or gcd of integers, which CPython does in quadratic time."""
    return _STEP + 2 * (capped(bits) / _WORD + 1) * (capped(other_bits) / _WORD + 3)


def each(count: float, bits: float = 0) -> float:
    """One pass over `count` weights, with a call and an addition or a copy for each."""
    return capped(count) * (4 * _STEP + capped(bits))


def common_multiple(multiple: int, divisor: int, outcomes: int) -> float:
    """One step of a common denominator, over which every outcome must be held."""
    check_answer(outcomes, multiple.bit_length())
    return 2 * division(multiple.bit_length(), divisor.bit_length())


def look_ups(count: int) -> float:
    """Single chances, each asked of a distribution in turn."""
    return count * _CALL


def integer_text(digits: int) -> float:
    """Reading a number from text, and reducing it by a gcd."""
    check("digits", digits)
    return digits**2 / 50


def power_of_ten(exponent: int) -> float:
    """Dividing a fraction by it, which takes several gcds."""
    return 5 * integer_text(exponent)


def text_matching(length: int) -> float:
    """A regular expression that may start afresh at each character."""
    return length**2


# sympy, which takes microseconds for each term.


def symbolic_sum(terms: int, other_terms: int) -> float:
    return _SYMPY_TERM * min(terms, other_terms)


def symbolic_product(terms: int, other_terms: int) -> float:
    return _SYMPY_TERM * terms * other_terms


def symbolic_division(terms: int, other_terms: int) -> float:
    """Like a product, but sympy searches for the leading term afresh at each step."""
    return _SYMPY_TERM * (terms * other_terms + max(terms, other_terms) ** 2 // 10)


def symbolic_expansion(powers: Iterable[tuple[int, int]]) -> float:
    """Multiplying out powers of sums, each given by its number of terms and its exponent."""
    return sum(300 * capped(terms * abs(exponent)) ** 2 for terms, exponent in powers)


def expression(terms: int) -> float:
    """Building a sympy expression, which sorts and simplifies every term."""
    return 100_000 * terms


def polynomial_gcd(*polynomials: Terms) -> float:
    """sympy evaluates both at one huge point and takes an integer gcd, which is quadratic."""
    degree = capped(max(map(max, polynomials)))
    bits = max(longest(terms.values()) for terms in polynomials)
    return degree * 30_000 + (degree * (bits + _WORD)) ** 2 / 100


def factoring(degree: int) -> float:
    """Zassenhaus's algorithm, which is about cubic in practice."""
    return _SYMPY_TERM * degree**3


# Sums and products of polynomials.


def polynomial_sum(a: Terms, b: Terms, scale: int) -> float:
    """A copy of `a`, and a product for each term of `b`."""
    return _CALL + 20 * len(a) + len(b) * (_STEP + product(longest(b.values()), scale.bit_length()))


def mixed_in(terms: int, share: Quotient) -> float:
    """Each term of one part of a mixture is multiplied by its share, and added in."""
    weight, total = share
    return terms * (3 * _STEP + product(weight.bit_length(), total.bit_length()))


def differences_to_try(terms: Terms) -> int:
    """Each try is a pass over the terms, which a very short or very long polynomial won't repay."""
    return min(len(terms) // 3, 8 if len(terms) < 2000 else 2)


def product_by_terms(a: Terms, b: Terms, a_bits: int, b_bits: int) -> float:
    return _CALL + len(a) * len(b) * (_STEP + product(a_bits, b_bits))


class DenseProduct(NamedTuple):
    """The size of a product whose factors are laid out with a slot for every exponent."""

    slots: float
    other_slots: float
    bits: float  # in a weight of the product


def dense_product(a: Terms, b: Terms, step: int, weight_bits: int) -> DenseProduct:
    slots, other_slots = ((max(terms) - min(terms)) // step + 1 for terms in (a, b))
    bits = weight_bits + len(a).bit_length()
    check_answer(min(slots + other_slots - 1, len(a) * len(b)), bits)
    return DenseProduct(capped(slots), capped(other_slots), bits)


def product_in_binary(size: DenseProduct) -> float:
    """Packing and unpacking each slot, and one product of two long integers."""
    packing = (size.slots + size.other_slots) * (500 + size.bits)
    return packing + product(size.slots * size.bits, size.other_slots * size.bits)


def product_in_decimal(size: DenseProduct) -> float:
    """The product is nearly linear, but each slot goes to text and back in quadratic time."""
    return (size.slots + size.other_slots) * (2000 + size.bits * (25 + size.bits / 250))


def product_by_running_sums(size: DenseProduct, short: Terms, differences: int) -> float:
    """A pass along the row for each term of `short` and for each running sum."""
    short_bits = longest(short.values())
    one_pass = product(short_bits, size.bits - short_bits) - 40  # these loops run in C
    return (size.slots + size.other_slots) * (200 + (len(short) + differences) * one_pass)


def _square(slots: float, bits: float) -> float:
    size = DenseProduct(capped(slots), capped(slots), bits)
    return min(product_in_binary(size), product_in_decimal(size))


def division_step(remainder: Terms, divisor: Terms, bits: int) -> float:
    """Finding the leading term of the remainder, and taking off a multiple of the divisor."""
    return 30 * len(remainder) + len(divisor) * product(bits, longest(divisor.values()))


def long_quotient(dividend: Terms, step: int) -> float:
    """A quotient with a term in every slot, priced ahead since each step alone is cheap."""
    slots = capped((max(dividend) - min(dividend)) // step)
    return slots * division(longest(dividend.values()), 2 * _WORD)


def outcome_pairs(a: Terms, b: Terms) -> float:
    """Every outcome with every other. A long outcome costs memory, and time to hash."""
    weights = product(longest(a.values()), longest(b.values()))
    outcomes = product(longest(a), longest(b)) + longest(a) + longest(b)
    return len(a) * len(b) * (weights + outcomes)


# Powers and series.


class Power(NamedTuple):
    """The size of a power of a polynomial whose exponents start at 0."""

    slots: float
    terms: float
    bits: float


def power(base: Terms, n: int) -> Power:
    slots = capped(n * max(base) + 1)
    size = Power(slots, min(slots, multisets(len(base), n)), capped(n) * bits_per_factor(base))
    check_answer(size.terms, size.bits)
    return size


def is_small_power(size: Power) -> bool:
    """Whether the whole power fits an integer so short that CPython's own `**` is quickest."""
    return size.slots * (size.bits + 8) < 2000


def power_by_recurrence(size: Power, short: Terms) -> float:
    """For each slot, two products for each term of `short`, and one exact division."""
    terms = 2 * len(short) * product(size.bits, longest(short.values()) + _WORD)
    return size.slots * (terms + division(size.bits, short[0].bit_length()))


def power_by_squaring(size: Power, base: Terms, n: int) -> float:
    """The last squaring is two thirds of the work."""
    if size.slots == size.terms and not is_numeric(base):
        return math.inf  # symbolic weights cannot be packed, and multiply very slowly
    half = min(size.slots / 2, multisets(len(base), n // 2))
    by_terms = half**2 * product(size.bits / 2, size.bits / 2)
    return 50_000 + 1.5 * min(by_terms, _square(size.slots / 2, size.bits))


def composition(
    outer: Terms, numerator: Terms, denominator: Terms, step: int, degree: int
) -> float:
    """Horner's rule: for each term of `outer`, a pass over a third of the answer on average."""
    exponents = [*numerator, *denominator]
    slots = degree * (max(exponents) - min(exponents)) // step + 1
    count = min(slots, multisets(len(numerator) + 2, degree))
    check("outcomes", count)
    growth = max(bits_per_factor(numerator), bits_per_factor(denominator))
    bits = longest(outer.values()) + capped(degree) * growth
    return len(outer) * capped(count) * (_STEP + bits / 6)


def series(numerator: Terms, denominator: Terms, short: Terms, count: int, kept: int) -> float:
    """For each coefficient, a product for each term of the recurrence, and three short gcds."""
    growth = bits_per_coefficient(denominator)
    bits = capped(count) * growth / 2 + longest(numerator.values())
    check_answer(kept, bits)
    lags = (lag for lag in short if lag)
    terms = sum(_STEP + product(bits, short[lag].bit_length() + growth * lag) for lag in lags)
    return capped(count) * (1000 + terms + 3 * division(bits, short[0].bit_length()))


def is_near(steps: int, overhead: int) -> bool:
    """Whether single steps beat a squaring, which needs so many steps of its own."""
    return steps <= overhead + 64


def series_jump(denominator: Terms, n: int) -> float:
    """At least the last squaring of a remainder."""
    degree = max(denominator)
    bits = capped(n) * bits_per_coefficient(denominator)
    return answer(degree, bits) + _square(degree, bits) / 2


def moment(numerator: Terms, denominator: Terms, n: int) -> float:
    """The power of each exponent; and with a denominator, Leibniz's rule for each lower moment."""
    bits = n * longest([*numerator, *denominator])
    powers = len(numerator) * product(bits, bits + longest(numerator.values()))
    if len(denominator) == 1:
        return powers
    bits += n * longest(denominator.values())
    return powers + capped(n * (n + len(numerator) + len(denominator))) * product(bits, bits)


def limited_explosion(limit: int) -> float:
    """At least a step for each pair of a throw and a total."""
    check("outcomes", limit)
    return _STEP * limit**2


def mode_step(chance: Quotient) -> float:
    """Three tails, and two comparisons of quotients."""
    return 3 * _CALL + 4 * chance[1].bit_length()


def root_products(factors: Sequence[tuple[Terms, int, int]], degree: int) -> float:
    """Newton's identities: linear for the power sums of each factor, and quadratic coming back."""
    bits = capped(degree) * sum(longest(f.values()) * n * capped(power) for f, n, power in factors)
    check_answer(degree * max(n * power for _, n, power in factors), bits / 2)
    steps = sum(capped(power) * n * (len(f) + n) for f, n, power in factors)
    power_sums = steps * product(bits, _WORD) + division(bits, bits) / 4
    return capped(degree) * (power_sums + capped(degree) / 2 * product(bits / 3, bits / 3))


def euclid_step(row: Sequence[Terms], first_degree: int) -> float:
    """Dividing a row by its gcd. It also refuses if the steps still to come could not fit.

    The weights lengthen steadily as the degree falls, and a step costs their square.
    """
    remainder = row[0]
    bits = longest(remainder.values())
    work = sum(map(len, row)) * division(bits, bits) / 2
    done = max(1 - max(remainder) / first_degree, 0.1)
    expect(work * len(remainder) / done**2 / 2)
    return work


# Pools.

_THRESHOLDS = (0.15, 0.5, 0.85)  # parts of a die's span, at which the cost of a face is sampled


def positions(dice: int) -> float:
    """Setting up a question about ranks, with a few passes over a list of the dice."""
    check("outcomes", dice, "dice")
    return 3 * _CALL + _STEP * dice


def _keep_coefficients(die: Terms, keep: int, bits: float) -> float:
    return len(die) * keep * (1000 + 3 * product(bits, bits / 2))


def keep_by_horner(die: Terms, keep: int, bits: int) -> float:
    """For each face, `keep` products of a growing packed polynomial by a short one."""
    spans = [(max(die) * part + 1) * bits for part in _THRESHOLDS]
    face = sum((keep - 1.9) * product((keep - 1) * span / 2, span) for span in spans) / len(spans)
    return len(die) * face + _keep_coefficients(die, keep, bits)


def keep_by_recurrence(die: Terms, short: Terms, keep: int, bits: int) -> float:
    """For each face, a power and a share by Miller's recurrence."""
    taps = min(len(short) + 3, len(die) / 2)
    slot = 2000 + 4 * taps * product(bits, longest(die.values())) + product(bits / 2, bits / 2)
    face = 100_000 + keep * (max(die) / 2 + 1) * slot
    return len(die) * face + _keep_coefficients(die, keep, bits)


def _counts_above(dice: Dice, keep: int, above_bits: float) -> float:
    """One threshold: a recurrence with a term for each kind, and a product for each stray die."""
    bits = pool_bits(dice)
    kinds = min(sum(count > 2 for _, count in dice), keep)
    strays = sum(count for _, count in dice if count <= 2)
    length = bits + keep * above_bits / 2
    step = kinds * product(length, kinds * above_bits / 2) + strays * product(length, above_bits)
    return len(dice) * (3000 + product(bits / 2, bits / 2)) + (keep - 1) * (step + length + 2000)


def keep_mixed(dice: Dice, faces: Sequence[int], keep: int, slot_bits: int) -> float:
    span = capped(max(faces)) * slot_bits
    counts = sum(_counts_above(dice, keep, span * part) for part in _THRESHOLDS) / len(_THRESHOLDS)
    return len(faces) * (counts + keep**2 * span / _WORD)


def one_rank(dice: Dice, faces: int, rank: int) -> float:
    bits = pool_bits(dice)
    bits_per_die = bits / sum(count for _, count in dice)
    return answer(faces, bits) + faces * _counts_above(dice, rank + 1, bits_per_die)


def is_worth_packing(slots: float, outcomes: float) -> bool:
    """A slot of a packed integer is about 30 times cheaper than a term of a dict."""
    return slots < 30 * outcomes


def fair_sets(faces: int, count: int) -> float:
    bits = capped(count) * math.log2(faces)
    check_answer(count, bits)
    rounds = sum(min(faces, count // size + 1) for size in range(1, count + 1))
    return rounds * count * (_STEP + product(bits / 3, count / 3))


def is_worth_excluding(die: Terms, count: int) -> bool:
    """Inclusion and exclusion carries each weight that faces can sum to, and a fold each move."""
    if not is_numeric(die):
        return False
    sums = min(sum(die.values()), math.prod(n + 1 for n in Counter(die.values()).values()))
    return count >= len(die) / 2 and sums <= capped(count) ** 2


def presence_powers(signs: Iterable[Sized], powers: int, bits: float) -> float:
    check_answer(powers, bits)
    return powers * product(bits / 2, bits / 2) + sum(map(len, signs)) * product(bits, _WORD)


def unbounded_denominator(counts: Iterable[int]) -> float:
    """A factor for each way to choose how many dice of each kind are far out."""
    return 5 * _CALL * math.prod(capped(count + 1) for count in counts)


def unbounded_numerator(degree: int) -> float:
    """At least one step for each pair of terms."""
    check("outcomes", degree)
    return capped(degree) ** 2


# Graphs of rolls, and folds. A move is a tuple of about 200 bytes, so its price also bounds memory.

_MOVE = 1500


def _count_moves(layer: Layer) -> int:
    return sum(map(len, layer.values()))


def moves(layer: Layer) -> float:
    """One pass that rebuilds a layer."""
    return _CALL + _MOVE * _count_moves(layer)


def new_moves(made: Sequence[tuple[Any, Any, int]]) -> float:
    return _MOVE + len(made) * (_MOVE + 2 * made[0][2].bit_length()) if made else _MOVE


def paired_moves(first: Layer, second: Layer) -> float:
    count = _count_moves(first) * _count_moves(second)
    check("outcomes", count, "ways for the pools to show one face", stretch=2)
    return count * _MOVE / 3  # only one such layer is held at a time


def thrown_graph(
    start: Sequence[int], classes_by_face: Sequence[Sequence[tuple[int, int, int]]], dice: Dice
) -> float:
    """A class has from `fewest` to `most` dice left, and any number of those may show a face.

    A layer that repeats the one before is not built again, but every question must walk it.
    """
    left = [(count, count) for count in start]
    built = 0.0
    walked = 0.0
    previous = None
    for classes in classes_by_face:
        count = 1.0
        following = [(0, 0)] * (1 + max((joins for _, _, joins in classes), default=0))
        for (fewest, most), (shows, passes, joins) in zip(left, classes):
            options = capped(fewest + most) / 2 + 1 if shows and passes else 1
            count = capped(count * capped(most - fewest + 1) * options)
            if passes:
                following[joins] = (
                    following[joins][0] + (0 if shows else fewest),
                    following[joins][1] + most,
                )
        built += 0 if (classes, left) == previous else count
        walked += count
        previous = classes, left
        left = following
    bits = pool_bits(dice)
    return built * (_MOVE + bits + product(bits / 4, bits / 4)) + walked * (_STEP + bits / 20)


def shares(count: int, hands: int, copies: int) -> float:
    """Giving one more hand its part of a card's copies, in so many ways."""
    return count * (_MOVE * hands / 6 + 10 * capped(copies))


def highest_of_like_dice_graph(die: Terms, count: int, keep: int) -> float:
    bits = pool_bits([(die, count)])
    check_answer(keep, bits)
    return len(die) * capped(keep + 1) ** 2 / 2 * (_MOVE + product(bits, bits / 4))


def spread_by_ranges(dice: Dice, faces: int) -> float:
    """A power for each kind of die and each range of faces."""
    bits = pool_bits(dice)
    check_answer(faces, bits)
    return faces**2 / 2 * len(dice) * (_MOVE + product(bits / 2, bits / 2))


def is_worth_taking_ranges(faces: int, count: int) -> bool:
    """There are `faces**2 / 2` ranges, and a graph has `count**2 / 2` moves at each face."""
    return faces < 3 * capped(count) ** 2


def faces_foreseen(left: int) -> float:
    """The last face has few moves, and states may stop growing. So plan for half of the others."""
    return max(left - 1, 0) / 2


def moves_in_a_batch(states: int) -> int:
    """How many moves to make between two looks at the limits."""
    return max(20_000 // (states + 1), 1)


def fold_moves(weights: Mapping[int, int], made: Sequence[tuple[Any, Any, int]]) -> float:
    """A look-up, a product and a sum for each state and move."""
    bits = next(iter(weights.values())).bit_length()
    return len(made) * (
        3 * _STEP + len(weights) * product(bits, made[len(made) // 2][2].bit_length())
    )


def check_fold(entries: int, weights: dict[Any, int], state_bytes: int) -> None:
    """Refuse a fold that holds too much at one face. An entry of a dict takes about 100 bytes."""
    weight_bytes = next(reversed(weights.values())).bit_length() / 8
    held = entries * (100 + weight_bytes) + state_bytes
    check("outcomes", held, "bytes for the states of the rule", stretch=200)


def is_worth_packing_a_fold(count: int) -> bool:
    """A packed state does the work of one for each number of dice left, but has longer slots."""
    return 4 <= count <= 400


def packed_dice_slot(total: int, count: int, scale: int) -> int:
    """The bits for `count! / placed! * total**placed`, which peaks where `placed` is `total`."""
    check_answer(count, capped(count) * math.log2(total))
    placed = min(total, count)
    largest: int = math.perm(count, count - placed) * total**placed * scale
    return largest.bit_length() // 8 * 8 + 8


def packed_fold(lengths: Iterable[int], width: int) -> float:
    """For each number of dice shown, a call, and three passes over half of the packed integer."""
    return sum((bits / width + 1) * (5 * _STEP + bits / 12) for bits in lengths)


def distinct_sums(graph: Sequence[Layer]) -> float:
    """At most how many totals there are, from the different points that each layer can add."""
    points = ({counts for moves in layer.values() for _, counts, _ in moves} for layer in graph)
    return capped(math.prod(map(len, points)))


def path_totals(graph: Sequence[Layer], reach: Sequence[Mapping[Any, Any]], width: int) -> float:
    """For each move, a short product, a shift and a sum, on the polynomial of its node."""
    return sum(
        len(moves) * product((before[node][1] - before[node][0] + 1) * width, width / 6 + 2 * _WORD)
        for layer, before in zip(graph, reach)
        for node, moves in layer.items()
    )


def pairing(a: Sequence[Layer], b: Sequence[Layer], packed_bits: int) -> float:
    """Each side's moves, at each node of the other, on a polynomial that is a quarter full."""
    count = sum(_count_moves(x) * len(y) + len(x) * _count_moves(y) for x, y in zip(a, b))
    check("outcomes", max(len(x) * len(y) for x, y in zip(a, b)) * packed_bits / 8, "bytes", 200)
    return count * (5 * _STEP + product(packed_bits / 4, 2 * _WORD))


def sorted_rolls(count: float, dice: int) -> float:
    """Each roll is a weight and a tuple. A die takes as much memory as 20 bits of weight."""
    return answer(count, 20 * dice)


def extended_rolls(rolls: Mapping[tuple[Any, ...], int], shown: Sized) -> float:
    """Copying and hashing each tuple."""
    return len(rolls) * (300 + 5 * (len(next(iter(rolls))) + len(shown)))


def thrown_again(rolls: Mapping[tuple[int, ...], int], faces: int) -> float:
    """Sorting one more die into each roll."""
    check("outcomes", len(rolls))
    return sum(faces * (800 + 30 * len(roll) + w.bit_length() / 4) for roll, w in rolls.items())


def combinations(counts: Iterable[float]) -> float:
    """Every roll of each part with every roll of the others."""
    return answer(math.prod(map(capped, counts)), 0)


def combined_weights(tables: Sequence[Collection[int]]) -> float:
    return math.prod(map(len, tables)) * sum(map(longest, tables))


# Modifiers and dice strings. These price Python's own loops around the polynomial kernels, which
# charge for their arithmetic but take nothing for a product with 0 or 1.


def average_over_faces(faces: int) -> float:
    """Each face makes a small generating function, and adds it to a mixture."""
    return 8000 * faces


def score_one_value(modifiers: int) -> float:
    """A value is tested by each of so many modifiers, and then handed on."""
    return 2000 * (modifiers + 1)


def series_product(terms: int, other_terms: int) -> float:
    """Each pair of coefficients takes one product and one sum of rational functions."""
    return 15_000 * terms * other_terms


def set_up_thresholds(picked: int, values: int, modifiers: int) -> float:
    """Every value is scored once, and a series has up to one term for each picked die."""
    return values * score_one_value(modifiers) + 20_000 * picked


def contributions(layer: Layer) -> float:
    """Each move takes one product of small generating functions, and a place in a mixture."""
    return 3 * _CALL * _count_moves(layer)


def evaluate_one_node() -> float:
    """Even a constant in a dice string is stored as a sympy polynomial."""
    return 100_000


# Markov chains.


def chain_step(row_lengths: Sequence[int], weights: Iterable[int], scale: int) -> float:
    """A product for each transition, and three more for each state."""
    products = sum(row_lengths) + 3 * len(row_lengths)
    return _CALL + products * (30 + product(longest(weights), scale.bit_length()))


def outflow(transitions: int, bits: int) -> float:
    """Adding one state's flow, as quotients, to the states that it leads to."""
    return 2000 + transitions * (700 + bits / 2)


def elimination(
    pivot: int, others: Terms, equations: Mapping[int, Terms], changed: Collection[int]
) -> float:
    """Clearing one unknown: two gcds for each equation that changes, and a product for each entry.

    It also refuses if the rest could not fit. The steps of a dense system shrink as a square, so
    they average a third of the first.
    """
    bits = pivot.bit_length(), longest(equations[index][index] for index in changed)
    entries = sum(len(equations[index]) + len(others) for index in changed)
    work = _CALL + len(changed) * (3000 + 2 * division(*bits)) + entries * product(*bits)
    expect(work * len(equations) / 3)
    return work


def back_substitution(others: Terms, denominator: int, pivot: int) -> float:
    bits = denominator.bit_length()
    return (len(others) + 2) * division(bits, pivot.bit_length()) + 4 * bits


def matrix_powers(size: int, entries: int, scale_bits: int) -> float:
    """`size` products of a sparse matrix by a dense one. These loops run in C."""
    return size * size * entries * (product(size * scale_bits / 2, scale_bits) - 40)


def surjections(n: int) -> float:
    """n sums of n terms, each with about n digits."""
    return capped(n) ** 3


def near_steps(states: int) -> int:
    """The steps of a chain that cost less than its generating function, which a jump needs."""
    return NEAR_TAIL + 100 * states


# The problems.


def partitions(faces: int, square: int) -> float:
    """A table with a row for each face."""
    return each(capped(square) * (faces + 1))


def listed_combinations(count: int, die: Terms, throws: int) -> float:
    """Each is a tuple and a reduced fraction, found at the end of about ten branches."""
    return 10 * answer(count, throws * bits_per_factor(die) / 4 + throws)


def stopping_rolls(die: Terms, target: int, step: int) -> float:
    """For each throw, a product over the totals that are still short of the target."""
    throws = capped(target // min(die))
    bits = throws * bits_per_factor(die)
    totals = capped(target // step) if len(die) > 1 else 0
    return answer(throws, bits) + throws * totals * (150 + bits / 15)


def overlaps(chances: Sequence[Quotient]) -> float:
    """Comparing a pattern, whose faces have these chances, with each shift of itself."""
    bits = sum(denominator.bit_length() for _, denominator in chances)
    return answer(len(chances), bits) + 5 * len(chances) ** 2


def pattern_race(faces: int, patterns: Collection[Sequence[int]]) -> float:
    """For each prefix and face, a search of the suffixes, each of which is copied and hashed."""
    return 10 * faces * sum(map(len, patterns)) * (max(map(len, patterns)) + 30) ** 2


def subset_weights(faces_by_weight: Collection[int], total: int) -> float:
    """A signed count for each weight that a set of faces can have."""
    subsets = math.prod(count + 1 for count in faces_by_weight)
    return answer(min(total, subsets), sum(faces_by_weight))


def geometric_moments(waits: int, total: int, n: int) -> float:
    """A sum of quotients, whose common denominator is at most the lcm of 1 to `total`."""
    bits = capped(n + 1) * min(1.5 * capped(total), waits * total.bit_length())
    return answer(1, bits) + waits * (5 * _CALL + bits / 2)


def geometric_tails(waits: int, total: int, throws: int, count: int) -> float:
    """For each wait, one long power, and a short product for each of `count` more throws."""
    bits = capped(throws + count) * total.bit_length()
    first = product(capped(throws) * total.bit_length() / 2, bits / 2)
    return answer(count, bits) + waits * (first + count * product(bits, total.bit_length()))


def geometric_sum(waits: int, total: int) -> float:
    """Adding rational functions one by one, as both the degree and the weights grow."""
    return waits**3 * total.bit_length()


def candidate_dice(factors: Iterable[tuple[Terms, int]]) -> float:
    """A product of polynomials for each choice of the factors that leave a die's size alone."""
    free = (count for factor, count in factors if sum(factor.values()) == 1)
    return 3 * _CALL * math.prod(count + 1 for count in free)


def dice_search(tried: int, fitting: int, sides: int) -> float:
    """Trying each candidate for the next die, and listing the faces of those that fit."""
    return 1500 * (tried + 1) + fitting * (2000 + _STEP * sides)


def drawing(squares: int) -> float:
    """matplotlib takes about a millisecond for each patch."""
    return 1e6 * squares


# Floats. numpy's loops run in C, at about a nanosecond for each item.


def check_array(count: float) -> None:
    check("outcomes", count, stretch=FLOATS_PER_OUTCOME)


def array(count: float) -> float:
    """Making an array, with the few passes over it that go with that."""
    check_array(count)
    return 30 * capped(count)


def float_calls(count: int) -> float:
    """A Python call or division for each item of an array."""
    return array(count) + each(count)


def sorting(count: float) -> float:
    """A sort or a Fourier transform, which holds several copies of the array at once."""
    check("outcomes", count, stretch=FLOATS_PER_OUTCOME / 2)
    return 200 * capped(count)


def convolution(length: float, other_length: float) -> float:
    """Vector instructions do four products at a time."""
    return 10_000 + length * other_length / 4 + 10 * (length + other_length)


def float_power(faces: int, count: int, deviation: float) -> float:
    """The last squaring, of half the dice, as far as their chances have not underflowed.

    A normal density underflows 38 standard deviations out, and 2 * 38 / sqrt(2) is 54.
    """
    check_array(count * (faces - 1))
    width = min(capped(count) * faces / 2, 54 * deviation * math.sqrt(capped(count)))
    return convolution(width, width) if count > 1 else 0


def float_jump(taps: int, squarings: int, target: int) -> float:
    """Each squaring is a convolution, and a filter over about as many steps as there are taps."""
    return (3 * squarings + 5) * capped(taps) * min(taps, target)


def linear_filter(length: float, taps: int) -> float:
    return 10_000 + 2 * capped(length) * taps


def float_stopping_rolls(
    most: int, target: int, mean: float, deviation: float, faces: int
) -> float:
    """For each throw, a convolution over the totals that have not underflowed."""
    check_array(most)
    throws = capped(target) / mean
    width = min(40 * deviation * math.sqrt(throws), target)
    return throws * (20_000 + convolution(width, faces))


def sparse_product(entries: int) -> float:
    return 10_000 + 1.5 * entries


def float_steps(steps: int, step_cost: float, mean_length: Callable[[], float]) -> float:
    """Stepping ends once all play has underflowed, so plan for no more than ten mean lengths."""
    return step_cost * (min(capped(steps), 10 * mean_length()) if steps > NEAR_TAIL else steps)


def simulation(dice: int) -> float:
    """Far below the true cost, since memory is bounded and the caller chose the wait."""
    return capped(dice) / 20
