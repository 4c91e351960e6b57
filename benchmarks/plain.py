"""The stock stack and the floor, as two Flask routes: gunicorn benchmarks.plain:app.

A bundle holds arrays and not library objects, so the members are fitted again here, with the
shipped settings and inputs, to synthetic patients. Only their speed is used. The mapping is ours,
which favours this stack.
"""

from datetime import UTC, datetime

import numpy as np
import shap
from fhir.resources.R4B import get_fhir_model_class
from flask import Flask, request
from sklearn.neural_network import MLPClassifier

from fhir_mapping.envelopes import chart_from_prefetch
from fhir_mapping.present import present
from modeling.arrays import Floats, expit
from modeling.presentation import numbers
from modeling.training.members import Lesson, forest, svm, xgboost
from modeling.training.recipe import Method
from modeling.training.scaling import signs
from tests.support.bundles import CATALOGUE, shipped, synthetic_rows
from tests.support.hooks import terminology

bundle = shipped("hospital")
members = bundle.weights.members
rows = synthetic_rows(bundle, 8000, most_missing=0)
died = (np.random.default_rng(0).random(len(rows)) < expit(bundle.log_odds(rows))).astype(float)
lesson = Lesson(
    columns=members.inputs.columns(rows),
    died=died,
    weight=np.ones(len(rows)),
    copies=1,
    signs=signs({name: CATALOGUE[name] for name in bundle.features}, bundle.manifest.ratios),
    method=Method(),
    steps=0,
    seed=0,
)
stock = [fit(lesson).original for fit in (xgboost, forest, svm)]
mlp = MLPClassifier((32,), "tanh", early_stopping=True, random_state=0).fit(lesson.columns, died)
app = Flask(__name__)


def log_odds(matrix: Floats) -> Floats:
    columns = members.inputs.columns(matrix)
    outputs = [predict(columns) for predict in stock] + [members.additive.effects(columns).sum(1)]
    return np.mean([*outputs, np.diff(mlp.predict_log_proba(columns))[:, 0]], axis=0)


explainer = shap.PermutationExplainer(log_odds, members.inputs.typical[None], seed=0)


@app.post("/plain")
def plain() -> dict[str, object]:
    call = request.get_json()
    for resource in call["prefetch"].values():
        get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    chart = chart_from_prefetch(call["context"]["patientId"], None, call["prefetch"])
    values = numbers(present(chart, datetime.now(UTC), terminology(), course=False).at_index)
    row = members.inputs.filled(np.array([[values.get(n, np.nan) for n in bundle.features]]))
    drivers = explainer(row, silent=True).values[0]
    return {"risk": float(expit(log_odds(row))[0]), "drivers": drivers.tolist()}


@app.post("/floor")
def floor() -> dict[str, object]:
    request.get_json()
    return {"cards": []}
