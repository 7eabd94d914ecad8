"""The ways of arriving on a square, with the order of the throws ignored."""

import math

from dicemath._base.limits import capped, check, metered, room, spend
from dicemath._base.reading import read_integer
from dicemath._distributions.table import Table
from dicemath._distributions.weights import value_of
from dicemath._kernels.powers import growth
from dicemath._notation.evaluate import Roll
from dicemath._problems.track import moving, read_track


@metered()
def hit_combinations(roll: Roll, square: int) -> Table:
    """Each sorted tuple of throws that adds up to `square`, with the chance of arriving by it.

    Throws of 0 are left out, so the chances always add up to the hit probability.

    >>> hit_combinations("d6", 3)
    (1, 1, 1)  1/216  0.00463
       (1, 2)  1/18   0.05556
         (3,)  1/6    0.16667
    """
    die, square = read_track(roll), read_integer(square, "square", 0)
    terms, total = moving(die, square)._weights()
    faces = [face for face in terms if face <= square]
    spend(300 * capped(square) * (len(faces) + 1))
    ways = [[1] + [0] * square]  # ways[i][s]: combinations of the first i faces that make s
    for face in faces:
        ways.append(row := ways[-1].copy())
        for s in range(face, square + 1):
            row[s] += row[s - face]
            if row[s] > 10**7:  # it only grows from here, and may be large already
                check("outcomes", row[s])
    throws = square // min(terms)
    spend(10 * room(ways[-1][square], throws * growth(terms) / 4 + throws))
    found = {}
    stack: list[tuple[int, int, tuple[int, ...], int]] = [(len(faces), square, (), 1)]
    while stack:
        i, left, thrown, weight = stack.pop()
        if not left:
            found[thrown] = value_of((weight, total ** len(thrown)))
        elif i:
            face = faces[i - 1]
            for n in range(left // face + 1):
                if ways[i - 1][left - n * face]:
                    orders = math.comb(len(thrown) + n, n) * terms[face] ** n
                    stack.append((i - 1, left - n * face, (face,) * n + thrown, weight * orders))
    return Table._of(found)
