"""An evaluation in words, tables and plots, for a site's report and for a model card."""

from collections.abc import Mapping

from modeling.catalogue import Catalogue
from modeling.evaluation import plots
from modeling.evaluation.evaluate import DEATHS_TO_CONCLUDE, Evaluation, Performance
from modeling.evaluation.groups import SMALLEST_GROUP
from modeling.evaluation.metrics import FEWEST_EVENTS
from modeling.evaluation.report import (
    Block,
    Bullets,
    Cell,
    Notice,
    Percent,
    Section,
    Table,
    cell_text,
)

HOW_TO_READ = (
    f"Brackets hold 95% intervals. No figure describes fewer than {SMALLEST_GROUP} patients: "
    "smaller groups are pooled with others. A dash marks a figure that cannot be estimated, "
    f"such as an AUC from fewer than {FEWEST_EVENTS} deaths."
)


def evaluation_sections(evaluation: Evaluation, catalogue: Catalogue) -> list[Section]:
    sections = [
        Section("Findings", _findings(evaluation)),
        Section("Discrimination", _discrimination(evaluation)),
        Section("Calibration", _calibration(evaluation)),
        Section("Net benefit", _net_benefit(evaluation)),
        Section("Workload", [band_table(evaluation)] if evaluation.bands else []),
        Section("Subgroups", subgroup_blocks(evaluation)),
        Section("Missing inputs", _missingness(evaluation, catalogue)),
    ]
    return [section for section in sections if section.blocks]


def findings(evaluation: Evaluation) -> list[str]:
    """What the figures say. With too few deaths they are given without a verdict."""
    overall, conclusive = evaluation.overall, evaluation.caution is None
    said = [f"{overall.deaths:,} of {overall.patients:,} patients died."]
    if overall.auc:
        said.append(f"The model's AUC is {cell_text(overall.auc)}.")
    for other in evaluation.comparisons:
        if other.gain and conclusive:
            verdict = "better than" if other.gain.low > 0 else "no differently, within chance, from"
            verdict = "worse than" if other.gain.high < 0 else verdict
            said.append(
                f"It ranks patients {verdict} “{other.name}”: "
                f"the difference in AUC is {cell_text(other.gain)}."
            )
    if ratio := overall.observed_over_expected:
        verdict = "The level of risk agrees with the deaths seen."
        if not ratio.low <= 1 <= ratio.high:
            verdict = f"Its risks are too {'low' if ratio.low > 1 else 'high'} for these patients."
        said.append(
            f"It expected {overall.expected:,.1f} deaths, so observed/expected is "
            f"{cell_text(ratio)}. {verdict if conclusive else ''}".strip()
        )
    if conclusive and (slope := overall.slope) and not slope.low <= 1 <= slope.high:
        spread = "too far apart" if slope.high < 1 else "too close together"
        said.append(f"Its risks lie {spread}: the calibration slope is {cell_text(slope)}.")
    return said


def performance_table(title: str, first: str, rows: Mapping[str, Performance]) -> Table:
    return Table(
        title,
        [first, "Patients", "Deaths", "AUC", "Observed/expected", "Calibration slope"],
        [
            [name, row.patients, row.deaths, row.auc, row.observed_over_expected, row.slope]
            for name, row in rows.items()
        ],
    )


def band_table(evaluation: Evaluation) -> Table:
    return Table(
        "Bands",
        ["Band", "From", "Patients", "Died", "Flag rate", "Sensitivity", "Specificity", "PPV"],
        [
            [
                row.band,
                Percent(row.cutoff),
                row.patients,
                *map(
                    Percent,
                    [row.mortality, row.flag_rate, row.sensitivity, row.specificity, row.ppv],
                ),
            ]
            for row in evaluation.bands
        ],
        "Patients and deaths are those in the band. The last four columns are for acting on this "
        "band and all above it: the share of patients flagged, of deaths flagged, of survivors "
        "left alone, and of flagged patients who died.",
    )


def subgroup_blocks(evaluation: Evaluation) -> list[Block]:
    comparators = [comparison.name for comparison in evaluation.comparisons]
    tables: dict[str, list[list[Cell]]] = {}
    for subgroup in evaluation.subgroups:
        own = subgroup.performance
        few = " †" if own.deaths < DEATHS_TO_CONCLUDE else ""
        others = [area.value if area else None for area in subgroup.comparators.values()]
        tables.setdefault(subgroup.factor, []).append(
            [
                *(subgroup.group + few, own.patients, own.deaths, own.auc),
                *others,
                *(own.observed_over_expected, own.slope),
            ]
        )
    columns = ["Patients", "Deaths", "AUC", *comparators, "Observed/expected", "Calibration slope"]
    guide = (
        "A comparator's column is its AUC in the group. Within an age band every AUC is lower, "
        f"since age no longer separates the patients. † marks fewer than {DEATHS_TO_CONCLUDE} "
        "deaths: too few to conclude. Race is never an input."
    )
    found = [
        Table(f"By {factor.lower()}", [factor, *columns], rows) for factor, rows in tables.items()
    ]
    return [guide, *found] if found else []


def _findings(evaluation: Evaluation) -> list[Block]:
    caution = [Notice(evaluation.caution)] if evaluation.caution else []
    return [*caution, Bullets(findings(evaluation)), HOW_TO_READ]


def _discrimination(evaluation: Evaluation) -> list[Block]:
    if not evaluation.overall.auc:
        return []
    rows: list[list[Cell]] = [
        ["This model", evaluation.overall.patients, evaluation.overall.auc, None],
        *([other.name, other.patients, other.auc, other.gain] for other in evaluation.comparisons),
    ]
    return [
        "The AUC is the chance that a patient who died was ranked above one who survived.",
        Table(
            "AUC",
            ["Score", "Patients", "AUC", "This model's gain"],
            rows,
            "Each gain is paired, on the patients whom that comparator can score.",
        ),
        plots.roc(evaluation.roc),
        plots.risk_by_outcome(evaluation.calibration),
    ]


def _calibration(evaluation: Evaluation) -> list[Block]:
    if not evaluation.calibration:
        return []
    overall = evaluation.overall
    rows: list[list[Cell]] = [
        ["Observed/expected deaths", overall.observed_over_expected, "1"],
        ["Intercept (log-odds)", overall.intercept, "0"],
        ["Slope", overall.slope, "1"],
        ["Brier score", overall.brier, "0"],
    ]
    return [
        Table("Agreement of risks with deaths", ["Measure", "Value", "Ideal"], rows),
        plots.calibration({"This model": evaluation.calibration}),
    ]


def _net_benefit(evaluation: Evaluation) -> list[Block]:
    if not (evaluation.net_benefit and evaluation.overall.auc):
        return []
    return [
        "Acting at a risk of 10% accepts nine false alarms for each death found. Net benefit is "
        "the deaths found less the false alarms at that rate of exchange.",
        plots.decision_curve(evaluation.net_benefit),
    ]


def _missingness(evaluation: Evaluation, catalogue: Catalogue) -> list[Block]:
    gaps = [gap for gap in evaluation.missingness if gap.missing is None or gap.missing.value]
    if not gaps:
        return ["Every patient has every input."] if evaluation.missingness else []
    gaps.sort(key=lambda gap: -gap.missing.value if gap.missing else 0)
    return [
        Table(
            "Inputs with gaps",
            ["Input", "Missing", "Died, if missing", "Died, if recorded"],
            [
                [
                    catalogue[gap.feature].label,
                    Percent(gap.missing and gap.missing.value),
                    Percent(gap.mortality_if_missing),
                    Percent(gap.mortality_if_recorded),
                ]
                for gap in gaps
            ],
            f"A row of dashes: fewer than {SMALLEST_GROUP} patients have the input, or lack it. "
            "An input missing for everyone may be a code or column that is not mapped.",
        )
    ]
