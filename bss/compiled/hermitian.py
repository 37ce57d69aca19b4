"""Small Hermitian matrices of lanes.

A *packed* M x M matrix is M^2 reals: entry `i * M + i` is A_ii, and for j < i, entries `i * M + j`
and `j * M + i` are the real and imaginary parts of sqrt(2) A_ij. Then tr(AB), and with it x^H A x,
is a plain dot product, and a weighted sum of matrices is a weighted sum of vectors.
"""

from .jit import inline
from .lanes import Lanes, abs2, cartesian, conj, maximum, sqrt

ROOT_TWO = 2**0.5
TINY = 1e-30


@inline
def dot(a: Lanes, b: Lanes) -> Lanes:
    total = a[0] * b[0]
    for i in range(1, len(a)):
        total += a[i] * b[i]
    return total


@inline
def four_dots(vector: Lanes, rows: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """With four rows, loading the vector only once."""
    a = b = c = d = 0.0
    for i in range(len(vector)):
        a += vector[i] * rows[0, i]
        b += vector[i] * rows[1, i]
        c += vector[i] * rows[2, i]
        d += vector[i] * rows[3, i]
    return a, b, c, d


@inline
def fill(vector: Lanes, value: Lanes) -> None:
    for i in range(len(vector)):
        vector[i] = value


@inline
def add_scaled(total: Lanes, scale: Lanes, vector: Lanes) -> None:
    for i in range(len(total)):
        total[i] += scale * vector[i]


@inline
def normalise(x: Lanes) -> Lanes:
    """Scale x to unit norm, unless it is zero, and return the squared norm that it had."""
    power = abs2(x[0])
    for i in range(1, len(x)):
        power += abs2(x[i])
    scale = 1.0 / sqrt(maximum(power, TINY))
    for i in range(len(x)):
        x[i] *= scale
    return power


@inline
def outer(x: Lanes, packed: Lanes) -> None:
    """x x^H."""
    size = len(x)
    for i in range(size):
        packed[i * size + i] = abs2(x[i])
        scaled = x[i] * ROOT_TWO
        for j in range(i):
            entry = scaled * conj(x[j])
            packed[i * size + j], packed[j * size + i] = entry.real, entry.imag


@inline
def trace(packed: Lanes, size: int) -> Lanes:
    total = packed[0]
    for i in range(1, size):
        total += packed[i * size + i]
    return total


@inline
def unpack(packed: Lanes, matrix: Lanes) -> None:
    size = len(matrix)
    for i in range(size):
        matrix[i, i] = packed[i * size + i]
        for j in range(i):
            entry = cartesian(packed[i * size + j], packed[j * size + i]) * (1 / ROOT_TWO)
            matrix[i, j], matrix[j, i] = entry, conj(entry)


@inline
def pack(matrix: Lanes, packed: Lanes) -> None:
    """The reverse of `unpack`, reading only the lower triangle."""
    size = len(matrix)
    for i in range(size):
        packed[i * size + i] = matrix[i, i].real
        for j in range(i):
            entry = matrix[i, j] * ROOT_TWO
            packed[i * size + j], packed[j * size + i] = entry.real, entry.imag
