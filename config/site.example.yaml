# A site file to start from. docs/configuration.md describes every setting.
# Relative paths are relative to this file. Commented entries show the default or an example.
version: 1

public_url: https://cds.hospital.example

clients:
  - issuer: https://ehr.hospital.example/api/FHIR/R4
    jwks_url: https://ehr.hospital.example/oauth2/keys
    # audiences: [https://cds.hospital.example/cds-services/covid-mortality-risk]
    # subject: the-client-id-that-the-ehr-gave-this-service
    # tenants: [north-campus]

fhir:
  servers: [https://ehr.hospital.example/api/FHIR/R4]
  # deadline_seconds: 2

server:
  behind_proxy: true
  # tls: {certificate: tls/chain.pem, key: tls/key.pem}
  # workers: 2

# Score and record but show nothing, until the hospital has seen the results on its own patients.
silent: true

terminology:
  time_zone: America/New_York

cards:
  # lowest_band: intermediate
  # suggest_risk_assessment: true

models:
  # calibrations: [hospital-calibration.yaml]

audit:
  # retention_days: 2190
