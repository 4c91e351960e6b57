"""What the chart holds, or may hold, that the estimate could not take in.

Each is stated among a presentation's assumptions. Any of them can make a sick patient look well,
so the card's summary repeats it in a few words.
"""

from collections.abc import Iterator
from math import inf

from fhir_mapping.oxygen import SUPPORT, Picked
from fhir_mapping.timeline import Timeline

_SEARCHES = {
    ("vitals", "unknown"): "The vital signs could not be retrieved.",
    ("vitals", "partial"): "Only some of the vital signs were retrieved.",
    ("labs", "unknown"): "The laboratory results could not be retrieved.",
    ("labs", "partial"): "Only some of the laboratory results were retrieved.",
}
UNREAD_VITALS = "The newest reading of a vital sign could not be used."
UNPAIRED_OXYGEN = (
    "The oxygen charted last has no saturation with it, so the estimate leaves it out."
)
NO_HISTORY = "The list of conditions is missing or incomplete, so other diseases are unknown."
UNCODED_HISTORY = "Most conditions have no known code, so other diseases are unknown."

# The gaps in the data, gravest first.
IN_BRIEF = {
    _SEARCHES["vitals", "unknown"]: "vitals not retrieved",
    UNREAD_VITALS: "some vitals unreadable",
    _SEARCHES["vitals", "partial"]: "vitals only partly retrieved",
    _SEARCHES["labs", "unknown"]: "labs not retrieved",
    _SEARCHES["labs", "partial"]: "labs only partly retrieved",
    NO_HISTORY: "history unknown",
    UNCODED_HISTORY: "history unknown",
}
_OF_THE_BODY = {"bmi", "height", "weight"}  # filed with the vital signs, but no sign of illness


def in_observations(timeline: Timeline, latest: Picked) -> Iterator[str]:
    searches = timeline.record.chart.searches
    for (key, state), statement in _SEARCHES.items():
        if searches.get(key, "unknown") == state:
            yield statement
    catalogue = timeline.record.terminology.catalogue
    for name, times in timeline.faults.items():
        vital = name in SUPPORT or (name in catalogue and catalogue[name].group == "vital")
        if vital and name not in _OF_THE_BODY:
            read = latest.get(name) or (name in timeline and timeline[name].newest(-inf, inf))
            if not read or read.at < max(times):
                yield UNREAD_VITALS
                return
