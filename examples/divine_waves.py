"""A site's path on real patients: train on DIVINE's waves 1 and 2, calibrate on 3, check on 4.

python examples/divine_waves.py COHORTS, with the folder that `covid-risk train --cohorts` reads.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from covid_risk.shipped import CONFIG
from modeling.catalogue import load_catalogue
from modeling.training.cohorts import read_cohort


@click.command(help=__doc__)
@click.argument("cohorts", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(cohorts: Path) -> None:
    patients = read_cohort("divine", cohorts, load_catalogue(CONFIG))
    early = patients["period"].isin(["Wave 1", "Wave 2"])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        patients[early].to_csv(folder / "early.csv", index=False)
        patients[~early].to_csv(folder / "late.csv", index=False)
        (folder / "columns.yaml").write_text("units: catalogue")
        (folder / "site.yaml").write_text("models: {hospital: model}")
        for command in ("train early.csv --output model", "calibrate late.csv --config site.yaml"):
            arguments = [*command.split(), "--columns", "columns.yaml"]
            subprocess.run([sys.executable, "-m", "covid_risk", *arguments], cwd=folder, check=True)


if __name__ == "__main__":
    main()
