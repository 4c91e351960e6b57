"""`covid-risk check`: how well a site's FHIR export maps to the features."""
