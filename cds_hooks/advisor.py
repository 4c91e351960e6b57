"""One call from start to finish: assess, decide what is shown, and record it."""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from msgspec.structs import replace

from cds_hooks.audit.records import Call, Outcome
from cds_hooks.audit.trail import Trail
from cds_hooks.cards.writer import Card, CardWriter
from cds_hooks.dismissals import hides
from cds_hooks.intake import Intake, check_patient
from cds_hooks.logs import log_failure
from cds_hooks.metrics import CALLS, FAULTS
from cds_hooks.protocol import HookRequest
from cds_hooks.refusals import Refusal
from cds_hooks.settings import ServiceSettings
from modeling.assess import Models, assess
from modeling.assessment import Assessment
from modeling.presentation import Presentation
from modeling.record import record


class Advisor:
    def __init__(
        self,
        settings: ServiceSettings,
        intake: Intake,
        models: Models,
        writer: CardWriter,
        trail: Trail,
    ) -> None:
        self._silent = settings.silent
        self._dismissal = timedelta(hours=settings.dismissal_hours)
        self._intake = intake
        self._models = models
        self._writer = writer
        self._trail = trail

    def advise(self, request: HookRequest, client: str) -> tuple[Card | None, Assessment | None]:
        check_patient(request)
        context = request.context
        call = _call(
            client,
            request.hook,
            context.patient_id,
            hook_instance=request.hook_instance,
            user=context.user_id,
            encounter=context.encounter_id,
        )
        if not context.is_clinician:  # nobody should learn their own risk of death from a portal
            self._record(call, "own-chart")
            return None, None
        try:
            assessment = assess(self._intake.presentation(request), self._models)
            card = self._writer.card(assessment)
            call = self._with_assessment(call, assessment)
            if card:
                call = _with_card(call, card)
                call = replace(call, outcome=self._outcome(call))
        except Refusal as refusal:
            if refusal.status == 412:
                self._record(replace(call, outcome="unavailable"), "unknown")
            raise
        except Exception:
            FAULTS.labels("assessment").inc()
            log_failure("assessment-failed")
            card = self._writer.failure()
            call = replace(_with_card(call, card), outcome="silent" if self._silent else "shown")
            self._record(call, "failed")
            return None if self._silent else card, None
        self._record(call, assessment.status, assessment)
        return card if call.outcome == "shown" else None, assessment

    def assess(self, presentation: Presentation, client: str) -> Assessment:
        """For a program, which has no card to dismiss or to be spared."""
        assessment = assess(presentation, self._models)
        call = self._with_assessment(_call(client, "assess", presentation.patient), assessment)
        self._record(replace(call, outcome="returned"), assessment.status, assessment)
        return assessment

    def _outcome(self, call: Call) -> Outcome:
        if self._silent:
            return "silent"
        dismissals = self._trail.dismissals(
            call.client, call.user or "", call.patient, self._dismissal
        )
        return "dismissed" if any(hides(each, call) for each in dismissals) else "shown"

    def _with_assessment(self, call: Call, assessment: Assessment) -> Call:
        worse, bedside = assessment.worse, assessment.bedside
        return replace(
            call,
            risk=worse.probability if worse else None,
            unusual=worse.anomaly.flagged if worse else None,
            news2=bedside.news2.low if bedside else None,
            assessment=record(assessment, self._models.catalogue),
        )

    def _record(self, call: Call, status: str, assessment: Assessment | None = None) -> None:
        self._trail.record([call])
        worse = assessment.worse if assessment else None
        CALLS.labels(call.hook, status, worse.band if worse else "none", call.outcome).inc()


def _call(client: str, hook: str, patient: str, **context: Any) -> Call:
    return Call(
        id=str(uuid4()),
        time=datetime.now(UTC),
        client=client,
        hook=hook,
        patient=patient,
        outcome="no-card",
        **context,
    )


def _with_card(call: Call, card: Card) -> Call:
    return replace(
        call,
        id=card["uuid"],
        topic=card["source"]["topic"]["code"],
        indicator=card["indicator"],
        card={name: part for name, part in card.items() if name != "links"},
    )
