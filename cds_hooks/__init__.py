"""The CDS Hooks service: protocol, cards, client trust, FHIR client, audit store and pages."""
