"""An evaluation in words, tables and plots, for a site's report and for a model card."""

from collections.abc import Mapping, Sequence

from modeling.catalogue import Catalogue
from modeling.evaluation import plots
from modeling.evaluation.evaluate import DEATHS_TO_CONCLUDE, Evaluation, Performance, too_few_deaths
from modeling.evaluation.groups import SMALLEST_GROUP
from modeling.evaluation.metrics import FEWEST_EVENTS, Measure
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

# A group's name, the model's performance in it, and each comparator's AUC.
Row = tuple[str, Performance, Mapping[str, Measure | None]]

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
        Section("Workload", workload(evaluation)),
        Section("Subgroups", _subgroups(evaluation)),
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


def performance_table(title: str, first: str, rows: Sequence[Row]) -> Table:
    comparators = list(dict.fromkeys(name for _, _, others in rows for name in others))
    lines: list[list[Cell]] = [
        [
            name + (" †" if too_few_deaths(own.patients, own.deaths) else ""),
            *(own.patients, own.deaths, own.auc),
            *(area.value if (area := others.get(other)) else None for other in comparators),
            *(own.observed_over_expected, own.slope),
        ]
        for name, own, others in rows
    ]
    few = any(too_few_deaths(own.patients, own.deaths) for _, own, _ in rows)
    return Table(
        title,
        [
            *(first, "Patients", "Deaths", "AUC"),
            *(f"AUC: {name}" for name in comparators),
            *("Observed / expected", "Calibration slope"),
        ],
        lines,
        f"† Fewer than {DEATHS_TO_CONCLUDE} deaths, or survivors: too few to conclude." * few,
    )


def workload(evaluation: Evaluation) -> list[Block]:
    table = Table(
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
    return [table] if table.rows else []


def _subgroups(evaluation: Evaluation) -> list[Block]:
    factors: dict[str, list[Row]] = {}
    for part in evaluation.subgroups:
        factors.setdefault(part.factor, []).append((part.group, part.performance, part.comparators))
    if not factors:
        return []
    return [
        "A group's AUC depends on how much its patients differ, so read it beside the comparators' "
        "in the same row. Race is never an input.",
        *(performance_table(f"By {name.lower()}", name, rows) for name, rows in factors.items()),
    ]


def _findings(evaluation: Evaluation) -> list[Block]:
    caution = [Notice(evaluation.caution)] if evaluation.caution else []
    return [*caution, Bullets(findings(evaluation)), HOW_TO_READ]


def _discrimination(evaluation: Evaluation) -> list[Block]:
    if not evaluation.overall.auc:
        return []
    rows: list[list[Cell]] = [
        ["This model", evaluation.overall.patients, evaluation.overall.auc, None],
    ]
    rows += [
        [other.name, other.patients, other.auc, other.gain] for other in evaluation.comparisons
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
