"""How evaluation and its report grow with the number of patients."""

import time

import numpy as np

from covid_risk.shipped import CONFIG
from modeling.catalogue import load_catalogue
from modeling.evaluation.evaluate import Predictions, evaluate
from modeling.evaluation.report import Report, render_html
from modeling.evaluation.sections import evaluation_sections
from tests.support.simulated import simulated_patients


def seconds(count: int) -> tuple[float, float]:
    """For the figures, and for the page."""
    catalogue = load_catalogue(CONFIG)
    patients, risk = simulated_patients(count)
    features = list(patients.drop(columns="died"))
    patients["site"] = np.resize(list("ABCDEFGH"), count)
    predictions = Predictions(patients, risk, {"Age alone": patients["age"].to_numpy()})
    start = time.process_time()
    evaluation = evaluate(predictions, (0.05, 0.2, 0.5), features)
    evaluated = time.process_time()
    render_html(Report("Benchmark", "", evaluation_sections(evaluation, catalogue)))
    return evaluated - start, time.process_time() - evaluated


def main() -> None:
    seconds(500)  # loads the fonts
    before = None
    for count in (4_000, 40_000, 400_000):
        figures, page = seconds(count)
        growth = f"; figures took {figures / before:.1f} times as long" if before else ""
        print(f"{count:>7,} patients: figures {figures:.2f} s, page {page:.2f} s{growth}")
        before = figures


if __name__ == "__main__":
    main()
