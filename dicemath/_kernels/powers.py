"""Powers of a polynomial, and one polynomial evaluated at another.

The sum of n like dice is the nth power of one. The sum of a rolled number of dice is the count's
polynomial, evaluated at the die's.
"""

from dicemath._base import Terms, costs, is_numeric
from dicemath._base.limits import cheapest, expect
from dicemath._kernels import encodings, polynomials
from dicemath._kernels.polynomials import ONE, add, difference, multiply


def power(terms: Terms, n: int) -> Terms:
    """`terms**n`, by Miller's recurrence or by repeated squaring, whichever costs less.

    >>> power({1: 1, 2: 1}, 3)
    {3: 1, 4: 3, 5: 3, 6: 1}
    """
    if n == 0:
        return ONE
    if n == 1 or terms == ONE:
        return terms
    low = min(terms)
    step = polynomials.stride(terms)
    base = polynomials.compressed(terms, step, low)
    size = costs.power(base, n)
    if len(terms) == 1:
        return {low * n: terms[low] ** n}
    if costs.is_small_power(size) and is_numeric(terms):
        width = encodings.slot_width(int(size.bits) + 2)
        number = encodings.pack(encodings.dense(base), width) ** n
        return encodings.sparse(encodings.unpack(number, width), low * n, step)

    short, differences = polynomials.shortest_difference(base)

    def by_recurrence() -> Terms:
        slots = n * max(base) + 1
        row = encodings.dense(base)
        needed = slots // 2 + 1 if row == row[::-1] else slots  # a symmetric die has a mirror half
        weights = miller(short, differences, n, needed, base[0] ** n, {})
        return encodings.sparse(weights + weights[: slots - needed][::-1], low * n, step)

    def by_squaring() -> Terms:
        result = terms
        for bit in f"{n:b}"[1:]:
            result = multiply(result, result)
            if bit == "1":
                result = multiply(result, terms)
        return result

    methods = {
        by_recurrence: costs.power_by_recurrence(size, short),
        by_squaring: costs.power_by_squaring(size, base, n),
    }
    return cheapest(methods)()


def miller(
    short: Terms, differences: int, n: int, count: int, first: int, drive: Terms
) -> list[int]:
    """J. C. P. Miller's recurrence, for the first `count` coefficients of a power.

    Let `f = short / (1 - x)**differences`. Differentiating `g = f**n` gives `f g' = n f' g`. This
    solves the slightly wider equation `f g' = f' (n g + drive)`, given that `g(0)` is `first`.

    Multiplied by x and enough factors of 1 - x, it reads `a x g' = b (n g + drive)` for two short
    polynomials `a` and `b`. Its coefficient of `x**k` is

        k a[0] g[k] = (b drive)[k] + the sum over j > 0 of (n b[j] + j a[j] - k a[j]) g[k - j].

    So each coefficient takes a product for each term of `a` and `b`: three, for any fair die.

    >>> miller({0: 1, 3: -1}, differences=1, n=2, count=5, first=1, drive={})  # (1 + x + x**2)**2
    [1, 2, 3, 2, 1]
    """
    a = short
    b = {j: j * weight for j, weight in short.items() if j}  # x times the derivative
    if differences:
        a = difference(a)
        b = add(difference(b), polynomials.shifted(short, 1), differences)
    lags = [(j, n * b.get(j, 0) + j * a.get(j, 0), a.get(j, 0)) for j in sorted(a | b) if j]
    forcing = multiply(b, drive)
    g = [first]
    for k in range(1, count):
        total = forcing.get(k, 0)
        for j, constant, slope in lags:
            if j > k:
                break
            total += (constant - k * slope) * g[k - j]
        g.append(total // (k * a[0]))
    return g


def compose(outer: Terms, numerator: Terms, denominator: Terms, degree: int) -> Terms:
    """`outer(numerator / denominator) * denominator**degree`, by Horner's rule.

    `outer` has exponents from 0 to at most `degree`. One or two coins, over a total of 8:

    >>> compose({1: 1, 2: 1}, {0: 1, 1: 1}, {0: 2}, degree=2)
    {0: 3, 1: 4, 2: 1}
    """
    step = polynomials.stride(numerator | denominator)
    expect(costs.composition(outer, numerator, denominator, step, degree))
    result: Terms = {}
    previous = max(outer)
    scale = power(denominator, degree - previous)
    for exponent in sorted(outer, reverse=True):
        gap = previous - exponent
        previous = exponent
        scale = multiply(scale, power(denominator, gap))
        result = add(multiply(result, power(numerator, gap)), scale, outer[exponent])
    return multiply(result, power(numerator, previous))
