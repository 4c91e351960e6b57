"""The answers to a model card's source attributes that come from its evaluation."""

from collections.abc import Mapping

from modeling.evaluation.evaluate import Evaluation, Subgroup
from modeling.evaluation.evidence import ModelEvaluation, ModelEvidence
from modeling.evaluation.groups import NOT_RECORDED, POOLED
from modeling.evaluation.report import Percent, cell_text

NOT_DONE = "Not done."
FAIRNESS_FACTORS = ("Age", "Sex", "Race")


def answers(
    evidence: ModelEvidence, results: ModelEvaluation, left_out: Mapping[str, Evaluation]
) -> dict[str, str]:
    """By the names that `config/model-cards/wording.yaml` puts in braces.

    `left_out` is that of `results`, under the titles to show.
    """
    by = evidence.left_out_by
    unseen = {f"{name}, left out": result for name, result in left_out.items()}
    pooled = {f"Each {by} left out": results.left_out_pooled} if results.left_out_pooled else {}
    outside = pooled | results.external
    process = [
        *([f"Each {by} was scored by a model trained without it."] if pooled else []),
        *(["The further patients were scored by the finished model."] if results.external else []),
    ]
    used = {"age": "Age (from the birth date)", "male": "Sex"}
    return {
        "outcome": evidence.facts.outcome,
        "population": evidence.facts.population,
        "patients": f"{results.internal.overall.patients:,}",
        "deaths": f"{results.internal.overall.deaths:,}",
        "demographics": " ".join(
            f"{label} is {'an' if name in evidence.facts.inputs else 'not an'} input."
            for name, label in used.items()
        ),
        "representation": _representation(results.internal),
        "internal_validity": f"In cross-validation, {_validity(results.internal)}",
        "internal_fairness": _fairness(results.internal),
        "external_sources": "; ".join([*unseen, *results.external]) or NOT_DONE,
        "external_process": " ".join(process) or NOT_DONE,
        "external_representation": _each({n: _representation(e) for n, e in outside.items()}),
        "external_validity": _each(
            {name: _validity(result) for name, result in (unseen | results.external).items()}
        ),
        "external_fairness": _each({name: _fairness(result) for name, result in outside.items()}),
    }


def _each(texts: Mapping[str, str]) -> str:
    return " ".join(f"{name}: {text}" for name, text in texts.items()) or NOT_DONE


def _validity(evaluation: Evaluation) -> str:
    overall = evaluation.overall
    return (
        f"AUC {cell_text(overall.auc)}, observed/expected "
        f"{cell_text(overall.observed_over_expected)}"
        f"{', from too few deaths to conclude' if evaluation.caution else ''}."
    )


def _of(evaluation: Evaluation, factor: str) -> list[Subgroup]:
    return [subgroup for subgroup in evaluation.subgroups if subgroup.factor == factor]


def _representation(evaluation: Evaluation) -> str:
    total = evaluation.overall.patients
    shares = {
        factor: ", ".join(
            f"{subgroup.group} ({cell_text(Percent(subgroup.performance.patients / total))})"
            for subgroup in _of(evaluation, factor)
        )
        for factor in FAIRNESS_FACTORS
    }
    return " ".join(f"By {name.lower()}, {text or 'no figures'}." for name, text in shares.items())


def _fairness(evaluation: Evaluation) -> str:
    said = []
    for factor in FAIRNESS_FACTORS:
        areas = sorted(
            (subgroup.performance.auc.value, subgroup.group)
            for subgroup in _of(evaluation, factor)
            if subgroup.performance.auc and subgroup.group not in (NOT_RECORDED, POOLED)
        )
        span = "not done"
        if len(areas) > 1:
            ends = (f"{area:.2f} ({group})" for area, group in (areas[0], areas[-1]))
            span = "AUC from " + " to ".join(ends)
        said.append(f"By {factor.lower()}, {span}.")
    return " ".join(said)
