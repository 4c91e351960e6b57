"""A bundle on disk: a JSON manifest and safetensors weights. Loading either runs no code."""

from dataclasses import dataclass, fields
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from modeling.arrays import Floats
from modeling.autoencoder import Autoencoder, Standardiser
from modeling.catalogue import Catalogue
from modeling.datafiles import describe
from modeling.ensemble import Blend, Members
from modeling.errors import InputError
from modeling.gaps import Gaps
from modeling.inputs import Inputs
from modeling.manifest import Manifest, MemberKind
from modeling.members.additive import Additive
from modeling.members.networks import FourierMachine, Network, Perceptron
from modeling.members.trees import Trees

MANIFEST, WEIGHTS = "manifest.json", "weights.safetensors"
KINDS: dict[MemberKind, type[Network | Trees]] = {
    "perceptron": Perceptron,
    "fourier": FourierMachine,
    "trees": Trees,
}


@dataclass(frozen=True)
class Ranks:
    """The reference population's log-odds at each percentile."""

    percentiles: Floats
    log_odds: Floats


@dataclass(frozen=True)
class Weights:
    members: Members
    blend: Blend
    standardiser: Standardiser
    autoencoder: Autoencoder
    ranks: Ranks

    def arrays(self) -> dict[str, Any]:
        parts = {**vars(self), **vars(self.members), **self.members.others}
        del parts["members"], parts["others"]
        return {
            f"{name}.{field.name}": np.array(getattr(part, field.name), order="C")
            for name, part in parts.items()
            for field in fields(part)
        }


def write_bundle(folder: Path, manifest: Manifest, weights: Weights) -> None:
    content = safetensors.numpy.save(weights.arrays())
    manifest = manifest.model_copy(update={"weights_sha256": sha256(content).hexdigest()})
    manifest = manifest.model_copy(update={"version": manifest.fingerprint()})
    (folder / WEIGHTS).write_bytes(content)
    text = manifest.model_dump_json(indent=1, exclude_none=True)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def read_bundle(folder: Path, catalogue: Catalogue) -> tuple[Manifest, Weights]:
    def refuse(cause: str) -> InputError:
        return InputError(
            f"The model bundle in {folder} cannot be used: {cause}. "
            "Restore the folder from its source, or train it again with this version."
        )

    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
        content = (folder / WEIGHTS).read_bytes()
    except OSError as error:
        raise refuse(f"{error.filename}: {error.strerror}") from error
    except ValidationError as error:
        raise refuse(f"{MANIFEST} is damaged or of another format ({describe(error)})") from error
    if manifest.version != manifest.fingerprint():
        raise refuse(f"{MANIFEST} was changed after training")
    if manifest.weights_sha256 != sha256(content).hexdigest():
        raise refuse(f"{WEIGHTS} does not match its checksum")
    for name, trained in manifest.features.items():
        feature = catalogue.get(name)
        if feature is None or feature.unit != trained.unit:
            raise refuse(f"it reads {name} in '{trained.unit}', which the catalogue does not have")

    arrays = safetensors.numpy.load(content)

    def part(name: str, kind: Any) -> Any:
        return kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))

    others = {name: part(name, KINDS[kind]) for name, kind in manifest.members.items()}
    return manifest, Weights(
        Members(part("inputs", Inputs), part("additive", Additive), part("gaps", Gaps), others),
        part("blend", Blend),
        part("standardiser", Standardiser),
        part("autoencoder", Autoencoder),
        part("ranks", Ranks),
    )
