"""Several dice thrown together, and what modifiers such as rerolls and keeps do to them.

A new question about a pool is a method of `pool.Pool`. Its mathematics goes in a kernel: beside
`largest_set` in `_kernels/sweeps.py`, if it can be answered one face at a time.
"""
