"""Getting from a FHIR server what prefetch did not bring."""
