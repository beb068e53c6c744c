"""Names for the parts of a 6-vector: a pose near upright, a twist or a wrench.

A pose in this form is a position, then a rotation vector. A twist is their rates.
"""

X, Y, Z = 0, 1, 2
LATERAL = slice(0, 2)
LINEAR = slice(0, 3)
TILT = slice(3, 5)
YAW = 5
ANGULAR = slice(3, 6)
