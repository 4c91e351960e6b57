"""Brazil's e-SUS notifications from ten states, in the Omicron era."""

from pathlib import Path

import pandas as pd

from modeling.catalogue import Catalogue
from modeling.training.cohorts.columns import flags

# The middle of each adult band: 18-29, 30-44, 45-59, 60-74, 75-89 and 90 or over.
AGES = {2: 24.0, 3: 37.0, 4: 52.0, 5: 66.0, 6: 81.0, 7: 93.0}
# The taste and smell columns are all 0, and are not read.
FLAGS = {
    "male": ("sexo",),
    "asymptomatic": ("assintomatico",),
    "fever": ("febre",),
    "cough": ("tosse",),
    "dyspnea": ("dispneia",),
    "sore_throat": ("dorDeGarganta",),
    "runny_nose": ("coriza",),
    "headache": ("dorDeCabeca",),
    "diabetes": ("diabetes",),
    "obesity": ("obesidade",),
    "kidney_disease": ("renal",),
    "lung_disease": ("respiratoria",),
    "heart_disease": ("cardiaca",),
    "immunosuppression": ("imunossupressao", "fragilidadeImuno"),
    "pregnancy": ("gestante",),
}
# There is no date of illness. Only survivors can have had a dose after it, so a later dose
# would leak the outcome.
ERA_BEGAN = "2022-01-01"


def read(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    states = {
        path.name.split("-")[1].upper(): pd.read_excel(path, engine="calamine")
        for path in sorted(folder.glob("sus-*-pp.xlsx"))
    }
    if not states:
        raise FileNotFoundError("no sus-*-pp.xlsx files")
    source = pd.concat(states, names=["state"]).reset_index("state").reset_index(drop=True)
    doses = source[["dataPrimeiraDose", "dataSegundaDose"]].apply(pd.to_datetime, format="ISO8601")
    return flags(source, FLAGS, {0: 0.0, 1: 1.0}).assign(
        died=source["evolucaoCaso"].map({0: 1.0, 1: 0.0}),  # 0 is death; 2 is unresolved
        age=source["faixaetaria"].map(AGES),
        vaccine_doses=(doses < ERA_BEGAN).sum(axis=1).astype(float),
        site=source["state"],
        race="Code " + source["racaCor"].astype(str),  # the files do not say which is which
    )
