"""Check that a bundle's weights hold no patient's row, before they are written."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial import KDTree

from modeling.arrays import Floats

SAME = 1e-5
# Where inputs are yes or no, the lowest or highest value of each can happen to be someone's row.
COINCIDENCES = 2


def must_hold_no_rows(arrays: Mapping[str, Floats], *tables: Floats) -> None:
    """`tables` are the training rows in each form that a model could have stored them."""
    for table in tables:
        patients = KDTree(table)
        for name, array in arrays.items():
            for stored in (array, array.T) if array.ndim == 2 else ():
                if stored.shape[1] == table.shape[1] > 2:
                    distance, _ = patients.query(stored, p=np.inf, distance_upper_bound=SAME)
                    if np.isfinite(distance).sum() >= min(COINCIDENCES + 1, len(stored)):
                        raise RuntimeError(f"{name} holds patients' rows; no bundle was written")
