"""A stand-in for `random.Random`, whose every draw is a choice among options with exact chances."""
