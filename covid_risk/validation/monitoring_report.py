"""What monitoring found, as a report."""

from covid_risk.validation.monitoring import Input, Monitoring, Use
from modeling.catalogue import Catalogue
from modeling.evaluation.report import Block, Bullets, Cell, Notice, Percent, Report, Section, Table
from modeling.evaluation.sections import Row, performance_table


def monitoring_report(found: Monitoring, catalogue: Catalogue) -> Report:
    findings: list[Block] = [*map(Notice, found.alarms)] or ["No alarm."]
    use = Table(
        "Calls and cards",
        ["From", "Calls", "Patients", "Not scored", "High band", "Shown", "Alerts", "Overridden"],
        [_use(period) for period in found.use],
        "Overridden is a share of the cards shown. The other shares are of calls.",
    )
    reasons = Table("Override reasons", ["Reason", "Cards"], list(found.override_reasons.items()))
    versions: list[Row] = [(name, result, {}) for name, result in found.calibration.items()]
    calibration = performance_table("Risks given, against outcomes", "Model", versions)
    sections = [
        Section("Findings", [*findings, Bullets(found.notes)]),
        Section("Use", [use, reasons] if reasons.rows else [use]),
        Section("Calibration", [calibration] if calibration.rows else []),
    ]
    columns = ["Input", *(f"{period.start:%d %b}" for period in found.use)]
    for model in dict.fromkeys(each.model for each in found.inputs):
        inputs = [each for each in found.inputs if each.model == model]
        missing: list[list[Cell]] = [
            [catalogue[each.feature].label, *map(Percent, each.missing)] for each in inputs
        ]
        tables = [
            Table("Episodes without the input", columns, missing, "A dash: under ten episodes."),
            Table("Median, or share with it", columns, [_centres(i, catalogue) for i in inputs]),
        ]
        sections.append(Section(f"Inputs of the {model} model", tables))
    return Report(
        "Monitoring",
        f"From {found.use[0].start:%Y-%m-%d} to {found.until:%Y-%m-%d %H:%M %Z}.",
        [section for section in sections if section.blocks],
    )


def _use(period: Use) -> list[Cell]:
    def share(count: int, total: int) -> Percent:
        return Percent(count / total if total else None)

    return [
        f"{period.start:%Y-%m-%d}",
        period.calls,
        period.patients,
        share(period.unscored, period.calls),
        share(period.high, period.calls),
        period.shown,
        share(period.alerts, period.calls),
        share(period.overridden, period.shown),
    ]


def _centres(each: Input, catalogue: Catalogue) -> list[Cell]:
    feature = catalogue[each.feature]
    if feature.kind == "flag":
        return [feature.label, *map(Percent, each.centre)]
    shown = [None if value is None else f"{value:.{feature.precision}f}" for value in each.centre]
    return [f"{feature.label} {feature.unit}".strip(), *shown]
