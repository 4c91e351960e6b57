"""FHIR files of any size and order, read as one chart per patient."""
