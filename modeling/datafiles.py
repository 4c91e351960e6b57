"""Validated YAML data files: everything in `config/` is read through here."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from modeling.errors import InputError


class Strict(BaseModel):
    """Settings in which a misspelt key is an error and not a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Settings = TypeVar("Settings", bound=BaseModel)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), Loader=yaml.CSafeLoader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML. Correct this: {error}") from error


def describe(error: ValidationError) -> str:
    """Each faulty entry by its dotted name. Values are left out, since they can be secrets."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {fault['msg']}"
        for fault in error.errors()
    )


def load_yaml(path: Path, model: type[Settings]) -> Settings:
    try:
        return model.model_validate(read_yaml(path))
    except ValidationError as error:
        raise InputError(f"Correct {path}. {describe(error)}") from error
