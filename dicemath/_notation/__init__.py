"""Dice strings: text to a syntax tree, and the tree to calls on pools and distributions.

Start reading at `evaluate`. Nothing is evaluated as Python.
"""
