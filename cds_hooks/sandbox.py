"""What only a sandbox does: test charts are years old, and analysts want to see the working."""

from datetime import timedelta

from msgspec.structs import replace

from cds_hooks.fhir.retrieval import Retrieval
from cds_hooks.protocol import HookRequest, parse_time
from fhir_mapping.outcomes import episodes
from fhir_mapping.present import present
from fhir_mapping.terminology import Terminology
from modeling.presentation import Presentation

PUBLIC_SANDBOX = "https://sandbox.cds-hooks.org"

# Extension keys: the first two of a request, the last of a response.
AS_OF = "covid-risk.as-of"
TRACE = "covid-risk.trace"
ASSESSMENT = "covid-risk.assessment"

AFTER_INDEX = timedelta(hours=6)  # the first results are back


def presentation(
    request: HookRequest, retrieval: Retrieval, terminology: Terminology
) -> Presentation:
    """As of the time asked for; otherwise now or, failing that, during the last episode."""
    if asked := (request.extension or {}).get(AS_OF):
        return retrieval.presentation(parse_time(asked, AS_OF, terminology.zone))
    current = retrieval.current(history=True)
    now = current.as_of
    if current.eligibility not in ("not-eligible", "unknown"):
        return current
    starts = [each.presentation.index_time for each in episodes(retrieval.chart, now, terminology)]
    if not any(starts):
        return current
    as_of = min(now, max(filter(None, starts)) + AFTER_INDEX)
    earlier = present(retrieval.chart, as_of, terminology)
    if earlier.eligibility != "eligible":
        return current
    note = f"Sandbox: scored as of {as_of.astimezone(terminology.zone):%d %b %Y %H:%M}, not today."
    return replace(earlier, assumptions=(note, *earlier.assumptions))
