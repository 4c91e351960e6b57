"""Prometheus metrics. Labels are fixed words. Workers count in files that a scrape adds up."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

REQUESTS = Counter("covid_risk_requests", "Requests answered.", ["route", "status"])
SECONDS = Histogram(
    "covid_risk_request_seconds",
    "Time taken to answer.",
    ["route"],
    buckets=(0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5),
)
CALLS = Counter(
    "covid_risk_calls",
    "Calls about a patient, by what came of them.",
    ["hook", "status", "band", "outcome"],
)
UNTRUSTED = Counter("covid_risk_untrusted", "Requests refused with 401.", ["reason"])
SEARCHES = Counter(
    "covid_risk_searches",
    "Searches that prefetch left unfinished, by what came of fetching them.",
    ["key", "result"],
)
FEEDBACK = Counter("covid_risk_feedback", "Feedback on cards.", ["outcome"])
FAULTS = Counter("covid_risk_faults", "Faults that need an operator.", ["kind"])
# An alert on a counter's increase misses the first fault unless the counter starts at 0.
for _kind in ("assessment", "route", "record-lost", "ledger", "key-set"):
    FAULTS.labels(_kind)


class _Gauges(Collector):
    def __init__(self, gauges: dict[str, tuple[str, float]]) -> None:
        self._gauges = gauges

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for name, (meaning, value) in self._gauges.items():
            yield GaugeMetricFamily(f"covid_risk_{name}", meaning, value)


def exposition(gauges: dict[str, tuple[str, float]]) -> bytes:
    """All workers' counts, and gauges that were read just now, each with its meaning."""
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    registry.register(_Gauges(gauges))
    return generate_latest(registry)
