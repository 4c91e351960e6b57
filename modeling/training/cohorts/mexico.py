"""Mexico's respiratory surveillance: a 2020 extract with English headings, and 2025-26."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from py7zr import SevenZipFile

from modeling.catalogue import Catalogue
from modeling.training.cohorts.columns import flags, measurements, only_file

# Intubation, intensive care and pneumonia are not known at presentation, and are not read.
SPANISH = {
    "SEX": "SEXO",
    "AGE": "EDAD",
    "PATIENT_TYPE": "TIPO_PACIENTE",
    "DATE_DIED": "FECHA_DEF",
    "CLASIFFICATION_FINAL": "CLASIFICACION_FINAL_COVID",
    "PREGNANT": "EMBARAZO",
    "COPD": "EPOC",
    "ASTHMA": "ASMA",
    "INMSUPR": "INMUSUPR",
    "HIPERTENSION": "HIPERTENSION",
    "OBESITY": "OBESIDAD",
    "RENAL_CHRONIC": "RENAL_CRONICA",
}
FLAGS = {
    "diabetes": ("DIABETES",),
    "lung_disease": ("EPOC",),
    "asthma": ("ASMA",),
    "immunosuppression": ("INMUSUPR",),
    "hypertension": ("HIPERTENSION",),
    "heart_disease": ("CARDIOVASCULAR",),
    "obesity": ("OBESIDAD",),
    "kidney_disease": ("RENAL_CRONICA",),
    "pregnancy": ("EMBARAZO",),
}
ALIVE = "9999-99-99"
# Patients seen this close to the file's last update may yet have died.
FOLLOW_UP = pd.Timedelta(days=30)


def confirmed_patients(source: pd.DataFrame, catalogue: Catalogue) -> pd.DataFrame:
    source = source[source["CLASIFICACION_FINAL_COVID"].between(1, 3)]
    table = flags(source, FLAGS, {1: 1.0, 2: 0.0})  # 97 to 99 are unknown
    return table.join(measurements(source, {"age": ("EDAD", "years")}, catalogue)).assign(
        male=source["SEXO"].map({1: 0.0, 2: 1.0}),
        inpatient=(source["TIPO_PACIENTE"] == 2).astype(int),
        died=(source["FECHA_DEF"] != ALIVE).astype(float),
    )


def read_2020(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    with TemporaryDirectory() as unpacked, SevenZipFile(only_file(folder, "*.7z")) as archive:
        archive.extractall(unpacked)
        source = pd.read_csv(only_file(Path(unpacked), "*.csv"))
    return confirmed_patients(source.rename(columns=SPANISH), catalogue)


def read_2025(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    source = pd.read_csv(only_file(folder, "*.zip"), dtype={"ID_REGISTRO": str}, low_memory=False)
    followed = pd.to_datetime(source["FECHA_ACTUALIZACION"]) - pd.to_datetime(
        source["FECHA_INGRESO"]
    )
    return confirmed_patients(source[followed >= FOLLOW_UP], catalogue)
