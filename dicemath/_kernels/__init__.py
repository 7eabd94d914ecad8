"""The mathematics, as plain functions on integer weights. Nothing here knows of sympy.

`dicemath._base` defines a weight, `Terms` and a `Quotient`. A kernel uses only `+ - * // % **`,
`bit_length` and `quotients.gcd` on a weight, so that a polynomial in symbols serves as well.
"""
