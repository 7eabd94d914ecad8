"""Mechanics of published games, each in about as few lines as its rules take to state.

The rules are simplified from the games. The answers are in `figures/mechanics.py`, and the
benchmark times some of these against icepool.
"""

from dicemath import Distribution, Pool, Tally, d, joint

SYMBOLS = {
    "-": Tally(),
    "s": Tally(success=1),
    "f": Tally(success=-1),
    "a": Tally(advantage=1),
    "t": Tally(advantage=-1),
    "T": Tally(success=1, triumph=1),
    "D": Tally(success=-1, despair=1),
}
GENESYS_FACES = {
    "proficiency": "- s s ss ss a sa sa sa aa aa T",
    "ability": "- s s ss a a sa aa",
    "boost": "- - s sa aa a",
    "challenge": "- f f ff ff t t ft ft tt tt D",
    "difficulty": "- f ff t t t tt ft",
    "setback": "- - f f t t",
}


def genesys_roll(*counts):
    """The sum of so many dice of each kind, in the order above."""
    faces = (text.split() for text in GENESYS_FACES.values())
    dice = (Distribution(sum(map(SYMBOLS.get, face)) for face in each) for each in faces)
    return Pool(dict(zip(dice, counts))).sum()


def genesys_typical():
    roll = genesys_roll(2, 2, 1, 1, 2, 1)
    return roll.probability(lambda r: r.success >= 1 and r.advantage >= 2 and not r.despair)


def genesys_huge():
    roll = genesys_roll(6, 4, 3, 5, 4, 3)
    return roll.probability(lambda r: r.success >= 1 and r.advantage >= 3 and r.triumph > r.despair)


def year_zero_push():
    """With fewer than two sixes, push: throw again all but sixes, and 1s on base and gear dice."""

    def die(bane):
        shows = d(6).map(lambda face: Tally(success=face == 6) + bane * (face == 1))
        return d(6).map(
            {6: Tally(first=1, success=1), 1: bane or shows} | dict.fromkeys(range(2, 6), shows)
        )

    roll = 5 @ die(Tally(harm=1)) + 4 @ die(Tally()) + 3 @ die(Tally(wear=1))
    return roll.probability(
        lambda r: r.first >= 2 or (r.success >= 2 and r.harm <= 1 and not r.wear)
    )


def low_and_high():
    return joint(d(6), d(6)).covariance(min, max)


def which_die():
    """One of five dice is picked and thrown. It shows 6: was it the d6?"""
    thrown = Distribution([4, 6, 8, 12, 20]).map(lambda n: d(n).map(lambda face: (n, face)))
    return thrown.given(lambda pair: pair[1] == 6).marginal(0)[6]
