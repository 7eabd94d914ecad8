"""The answers to `tests/mechanics.py`.

For each game, icepool 2.2.2 and a separate computation on the standard library gave the same
fraction. The covariance follows from the textbook moments 91/36, 161/36 and 441/36. The question of
which die was thrown is from Downey, Think Bayes, chapter 3.
"""

ANSWERS = {
    "genesys_typical": "16183001/127401984",
    "genesys_huge": "563940491467990058383/18174862186417659838464",
    "year_zero_push": "774004411598051/1156831381426176",
    "low_and_high": "1225/1296",
    "which_die": "20/51",
}
