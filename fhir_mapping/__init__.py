"""FHIR resources and an as-of time in, a presentation out. No HTTP and no models."""
