"""The autoencoder study's own two tables, from github.com/stccenter/COVID-19."""

from pathlib import Path

import pandas as pd

from modeling.errors import InputError

SMALL = {
    "gender_binary": "Sex",
    "respiratory": "Respiratory symptom",
    "weakness/pain": "Weakness or pain",
    "fever": "Fever",
    "high fever": "Fever above 39 °C",
    "gastrointestinal": "Gastrointestinal symptom",
    "nausea": "Nausea",
    "cardiac": "Cardiac symptom",
    "kidney": "Kidney symptom",
    "asymptomatic": "Asymptomatic",
    "other": "Other symptom",
    "ChronicDiseaseQ": "Any chronic disease",
    "diabetes": "Diabetes",
    "neuro": "Neurological disease",
    "hypertension": "Hypertension",
    "cancer": "Cancer",
    "ortho": "Orthopaedic disease",
    "respiratory_CD": "Respiratory disease",
    "cardiacs_cd": "Cardiac disease",
    "kidney_CD": "Kidney disease",
    "blood": "Blood disease",
    "prostate": "Prostate disease",
    "thyroid": "Thyroid disease",
    "NA": "No chronic disease",
    "death_binary": "died",
}
# Its `outcome` column repeats the label, and stays out.
LARGE = {
    "gender_binary": "Sex",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "combine_symptoms": "Any symptom",
    "chronic_disease_binary": "Any chronic disease",
    "travel_history_binary": "Travel",
    "death": "died",
}


def read_li2020(folder: Path) -> dict[str, pd.DataFrame]:
    """Each table with the study's inputs, `age` in years, and `died`."""
    return {
        "Small table": _read(folder / "li2020" / "small records.csv", SMALL),
        "Large table": _read(folder / "li2020" / "large records.csv", LARGE),
    }


def _read(path: Path, columns: dict[str, str]) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, dtype={"age": str} | dict.fromkeys(columns, float))
        # A range such as 30-39 counts as its middle.
        age = table["age"].str.extract(r"([\d.]+)(?:-([\d.]+))?").astype(float).mean(axis="columns")
        return table[list(columns)].rename(columns=columns).assign(age=age)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot read {path} ({getattr(error, 'strerror', error)}). "
            "Put the study's file there as downloaded from github.com/stccenter/COVID-19."
        ) from error
