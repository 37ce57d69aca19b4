"""Small operations on stacks of vectors and matrices."""

import numpy as np


def unit(vectors: np.ndarray, axis: int = -1) -> np.ndarray:
    """At unit norm along an axis. Zeros stay zero."""
    return vectors / (np.linalg.norm(vectors, axis=axis, keepdims=True) + np.float32(1e-20))


def adjoint(matrices: np.ndarray) -> np.ndarray:
    return matrices.conj().mT
