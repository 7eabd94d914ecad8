"""Handfuls of dice and cards, and what modifiers such as rerolls and keeps do to them.

A `Pool` is a tree of `plans`, which becomes a graph of its rolls when a question is asked. A new
question is a method of `pool.Pool`, and is usually a short rule for `plans.fold`, like `set_sizes`.
"""
