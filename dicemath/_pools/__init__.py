"""Pools of dice and cards, and what modifiers such as rerolls and keeps do to them.

A *roll* is a multiset of faces, and a *handful* is a random one: a pool, or a hand of a deal.

A `Pool` holds a `plans.Plan`, which becomes a graph of its rolls when a question is asked. A new
question is a method of `pool.Pool`, and is usually a short rule for `folding.fold`.
"""
