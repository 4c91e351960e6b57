"""Predictions and outcomes as the folder that Epic's open-source seismometer (0.5) loads."""

import msgspec
import pandas as pd
import yaml

from modeling.bundle import Bundle
from modeling.errors import InputError
from modeling.evaluation.evaluate import Predictions
from modeling.evaluation.groups import NOT_RECORDED, factors


def seismometer_files(predictions: Predictions, bundle: Bundle) -> dict[str, bytes]:
    """By file name. Rows are numbered, not named, but they are still patient data."""
    patients = predictions.patients.reset_index(drop=True)
    if "admitted" not in patients or patients["admitted"].isna().any():
        raise InputError(
            "seismometer drops a prediction that has no time. Give every row an `admitted` date, "
            "or leave out --seismometer."
        )
    features = [name for name in bundle.features if patients.get(name, pd.Series()).notna().any()]
    cohorts = {
        name: labels.astype("string").fillna(NOT_RECORDED).astype(object)
        for name, labels in factors(patients, []).items()
    }
    ids, time = patients.index.astype(str), patients["admitted"].dt.tz_localize(None)
    scores = patients[features].assign(Id=ids, Time=time, Score=predictions.probability, **cohorts)
    # It joins the first event after the prediction, so one with no known end is put a minute on.
    soonest = time + pd.Timedelta(minutes=1)
    ended = patients["ended"].dt.tz_localize(None) if "ended" in patients else soonest
    events = pd.DataFrame(
        {
            "Id": ids,
            "Type": "Died",
            "EventTime": ended.where(ended > soonest, soonest),
            "Value": patients["died"],
        }
    )
    places = {
        "data_dir": ".",
        "info_dir": "outputs",
        "prediction_path": "predictions.parquet",
        "event_path": "events.parquet",
        "metadata_path": "metadata.json",
        "usage_config": "usage_config.yml",
        "prediction_definition": "dictionary.yml",
        "event_definition": "dictionary.yml",
    }
    usage = {
        "entity_id": "Id",
        "primary_output": "Score",
        "primary_target": "Died",
        "predict_time": "Time",
        "features": features,
        "cohorts": [{"source": name} for name in cohorts],
        "events": [{"source": "Died", "usage": "target"}],
    }
    dictionary = {
        "predictions": [{"name": "Score", "dtype": "float", "definition": bundle.facts.outcome}],
        "events": [{"name": "Died", "dtype": "float"}],
    }
    name = f"covid-risk {bundle.facts.name} {bundle.facts.version}"
    return {
        "predictions.parquet": scores.to_parquet(),
        "events.parquet": events[events["Value"] == 1].to_parquet(index=False),
        "metadata.json": msgspec.json.encode({"modelname": name, "thresholds": bundle.bands}),
        "config.yml": yaml.safe_dump({"other_info": places}).encode(),
        "usage_config.yml": yaml.safe_dump({"data_usage": usage}).encode(),
        "dictionary.yml": yaml.safe_dump(dictionary).encode(),
    }
