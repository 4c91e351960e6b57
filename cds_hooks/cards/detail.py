"""The card's detail: narrow, plain markdown that reads in ten seconds."""

import re
from collections.abc import Iterator
from datetime import tzinfo

from cds_hooks.cards import wording
from cds_hooks.cards.policy import CardRules
from fhir_mapping.record import FAULTS
from modeling.assessment import Assessment, Estimate, ModelFacts
from modeling.bedside.results import Score
from modeling.catalogue import Catalogue
from modeling.presentation import Presentation

NOT_LOW_RISK = "**This does not mean that the risk is low.**"

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#]|^[-+=]")
_LIST_NUMBER = re.compile(r"\d+(?=[.)](?: |$))")
_BARE_LINK = re.compile(r":/|[Ww][Ww][Ww]\.|@")
_WORD_JOINER = "\u2060"  # invisible; some renderers link an address even through backslashes


def escaped(text: str) -> str:
    """Text from a chart or a site, as one line in which nothing is markup."""
    line = _MARKUP.sub(lambda sign: f"\\{sign[0]}", " ".join(text.split()))
    if number := _LIST_NUMBER.match(line):
        line = f"{number[0]}\\{line[number.end() :]}"
    return _BARE_LINK.sub(lambda sign: f"{sign[0][:-1]}{_WORD_JOINER}{sign[0][-1]}", line)


def unreadable(assessment: Assessment, catalogue: Catalogue) -> dict[str, str]:
    """The fault of each input or vital sign that the clinician can see but we could not read."""
    inputs = assessment.model.inputs if assessment.model else ()
    faults = {
        (name, each.code)
        for each in assessment.presentation.ignored
        if each.code in FAULTS and (name := each.feature)
        if name in inputs or catalogue[name].group == "vital"
    }
    return dict(sorted(faults))


class Detail:
    def __init__(self, catalogue: Catalogue, rules: CardRules, zone: tzinfo) -> None:
        self._catalogue = catalogue
        self._rules = rules
        self._zone = zone

    def write(self, assessment: Assessment) -> str:
        estimate, model = assessment.worse, assessment.model
        if estimate and model:
            opening = [
                *self._risk(assessment, estimate, model),
                *self._drivers(assessment, estimate),
            ]
            closing = f"Model: {model.name} {escaped(model.version)}. {wording.INTENDED_USE}"
        else:
            opening = [NOT_LOW_RISK, escaped(assessment.reason or "")]
            closing = f"Chart read {wording.moment(assessment.presentation.as_of, self._zone)}."
        notes = "\n".join([f"- {escaped(note)}" for note in self.notes(assessment)])
        return "\n\n".join(filter(None, [*opening, *self._bedside(assessment), notes, closing]))

    def _risk(self, assessment: Assessment, worse: Estimate, model: ModelFacts) -> Iterator[str]:
        presentation = assessment.presentation
        deaths = escaped(wording.per_hundred(worse.probability))
        population = escaped(model.population)
        yield (
            f"**{deaths} deaths per 100** similar patients "
            f"(range {escaped(wording.risk_range(worse))}) among {population}."
            + ("" if model.recalibrated else " Your site's rate may differ.")
        )
        if unscored := self.unscored(assessment):
            yield f"**Abnormal, and not in this estimate:** {escaped(unscored)}."
        first = wording.capital(wording.first_values(presentation))
        if not assessment.at_index or not assessment.latest:
            yield f"{first}, {self._when(worse, presentation)}."
            return
        yield "\n".join(
            f"- {which}, {self._when(each, presentation)}: {wording.band_name(each.band)}, "
            f"{escaped(wording.per_hundred(each.probability))} per 100"
            for which, each in (
                (first, assessment.at_index),
                ("Latest (not validated)", assessment.latest),
            )
        )

    def _when(self, estimate: Estimate, presentation: Presentation) -> str:
        time = estimate.time or presentation.index_time or presentation.as_of
        return wording.moment(time, self._zone)

    def _drivers(self, assessment: Assessment, estimate: Estimate) -> Iterator[str]:
        lines = []
        for driver in estimate.drivers[: self._rules.most_drivers]:
            if abs(driver.contribution) < self._rules.least_contribution:
                break
            feature = self._catalogue[driver.feature]
            text = wording.finding(driver.feature, assessment.worse_values, self._catalogue)
            if feature.kind == "number":
                text += f" (typical {wording.number(feature, driver.typical)})"
            arrow = "▲" if driver.contribution > 0 else "▼"
            size = wording.odds(driver.contribution)
            lines.append(f"- {arrow} {escaped(wording.capital(text))}: {size}")
        if lines:
            yield "**Associated odds of death**, vs a typical patient:"
            yield "\n".join(lines)

    def _bedside(self, assessment: Assessment) -> Iterator[str]:
        presentation, scores = assessment.presentation, assessment.bedside
        if not scores or not presentation.at_index:  # nothing was read
            return
        line = f"**{wording.news2_total(scores.news2)}**{self.news2_basis(scores.news2)}"
        if (four_c := scores.four_c) and presentation.index_time:
            which = f" {wording.first_values(presentation)}" if presentation.latest else ""
            line = f"**4C {wording.points(four_c.low, four_c.high)}** of 21{which} · {line}"
        yield line

    def unscored(self, assessment: Assessment) -> str:
        """What is abnormal in the chart but no input of the model, as plain text."""
        presentation, scores, model = assessment.presentation, assessment.bedside, assessment.model
        if not scores or not model:
            return ""
        outpatient = presentation.setting == "community"
        names = [*(wording.scoring_vitals(scores.news2, 1) * outpatient), *scores.grave_findings]
        values = presentation.latest or presentation.at_index
        unread = [name for name in names if name not in model.inputs]
        return wording.findings(unread, values, self._catalogue)

    def news2_basis(self, news2: Score) -> str:
        missing = [item.label for item in news2.items if not item.inputs]
        if not wording.has_vitals(news2):
            return " (no vitals)"
        basis = []
        if news2.time and news2.oldest:
            basis.append(wording.moment(news2.time, self._zone))
            hours = (news2.time - news2.oldest).total_seconds() / 3600
            if hours > self._rules.news2_set_hours:
                basis.append(f"some values up to {hours:.0f} h older")
        if len(missing) > self._rules.most_named:
            basis.append(f"{len(missing)} of {len(news2.items)} parameters missing")
        elif missing:
            basis.append(f"missing {', '.join(map(wording.in_sentence, missing))}")
        return f" ({'; '.join(basis)})" if basis else ""

    def notes(self, assessment: Assessment) -> Iterator[str]:
        """What qualifies the estimate, as plain text, one line each."""
        presentation, catalogue = assessment.presentation, self._catalogue
        most = self._rules.most_named
        if estimate := assessment.worse:
            values = assessment.worse_values
            if estimate.anomaly.flagged:
                unusual = wording.names(estimate.anomaly.worst[:most], catalogue)
                yield f"Unlike most survivors' charts{unusual and ' in '}{unusual}."
            elif not estimate.thin:  # with few values that would be empty comfort
                yield "The model has seen similar combinations of values."
            if outside := estimate.outside[:most]:
                yield f"Outside the training data: {wording.findings(outside, values, catalogue)}."
            if missing := wording.names(estimate.missing[:most], catalogue):
                more = len(estimate.missing) - most
                lead = "Few data, so a wider range. Missing" if estimate.thin else "Missing"
                yield f"{lead}: {missing}{f' and {more} more' if more > 0 else ''}."
        if unread := unreadable(assessment, catalogue):
            named = [
                f"{wording.names([name], catalogue)} ({code.replace('-', ' ')})"
                for name, code in list(unread.items())[:most]
            ]
            yield f"Set aside: {', '.join(named)}{' and more' if len(unread) > most else ''}."
        yield from presentation.cautions
        yield from presentation.assumptions
