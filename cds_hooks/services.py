"""The services on offer. Each hook has an id of its own, since some clients need that."""

from typing import Any

HOOKS = {
    "covid-mortality-risk": "patient-view",
    "covid-mortality-risk-encounter-start": "encounter-start",
}


def discovery(templates: dict[str, str]) -> dict[str, Any]:
    return {
        "services": [
            {
                "id": service,
                "hook": hook,
                "title": "COVID-19 mortality risk",
                "description": "Estimates the risk of death for an adult with current COVID-19, "
                "and shows what drives it. Other patients get no card.",
                "usageRequirements": "FHIR R4. Send every prefetch key, or a token for a FHIR "
                "server that the site has listed.",
                "prefetch": templates,
            }
            for service, hook in HOOKS.items()
        ]
    }
