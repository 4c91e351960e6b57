"""A site's calibration file: a straight line on the log-odds of one version of one model."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from modeling.datafiles import Strict, load_yaml
from modeling.presentation import Setting


class Calibration(Strict):
    format: Literal[1] = 1
    model: Setting
    model_version: str
    intercept: float
    slope: float = Field(default=1.0, gt=0)  # a negative slope would rank the sickest last
    population: str = Field(min_length=1)  # whom it was fitted on, with place and period


def load_calibration(path: Path) -> Calibration:
    return load_yaml(path, Calibration)
