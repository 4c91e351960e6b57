"""The bedside scores of one patient."""

from msgspec import Struct


class BedsideScores(Struct, frozen=True):
    pass
