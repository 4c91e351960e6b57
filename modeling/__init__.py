"""A presentation in, an assessment out. No FHIR and no HTTP."""
