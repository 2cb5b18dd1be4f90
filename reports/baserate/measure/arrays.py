"""Array types, and the division that every metric uses."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = np.nan) -> Floats:
    """top / bottom, and `otherwise` where the bottom is 0."""
    above, below = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    quotient: Floats = np.divide(above, below, out=np.full(above.shape, otherwise, float), where=below != 0)
    return quotient


def sums(group: Ints, values: ArrayLike, size: int) -> Floats:
    """The sum of the values in each of `size` groups."""
    return np.bincount(group, np.asarray(values, float), size).astype(float)


def first_of_each(group: Ints, rank: Floats, size: int) -> Ints:
    """For each group, the index of its member with the lowest rank; -1 for a group with none."""
    lowest = np.full(size, np.inf)
    np.fmin.at(lowest, group, rank)
    # Written backwards, so that the first of a tie is written last.
    members = np.flatnonzero((rank == lowest[group]) & np.isfinite(rank))[::-1]
    found = np.full(size, -1)
    found[group[members]] = members
    return found
