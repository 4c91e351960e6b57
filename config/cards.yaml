# What a card always says and offers. A site's own choices are under `cards` in its site file.

source: covid-risk mortality model

# The Royal College of Physicians' NEWS2 triggers: the total, and the points of one parameter.
news2_alert_total: 5
news2_red_points: 3
# Vital signs further apart than this are not one set of observations, and the card says so.
news2_set_hours: 4
# The community model reads no vital signs. One that scores this much goes in the summary.
outpatient_vital_points: 2
# An inpatient's newest vital signs, when older than this, say little about now.
stale_vitals_hours: 48

most_drivers: 5
least_contribution: 0.05  # log-odds; anything smaller would read "odds ×1.0"
most_named: 3  # of the missing, unusual or set-aside inputs

# From http://terminology.hl7.org/CodeSystem/non-adherence-reason-codes, as CDS Hooks suggests.
override_reasons:
  - {code: action-completed, display: Already aware and acting on it}
  - {code: patient-ineligible, display: Does not apply to this patient}
  - {code: need-more-info, display: Data are wrong or incomplete}
  - {code: recipient-does-not-trust, display: I disagree with the estimate}
  - {code: inappropriate-recipient, display: Not my patient}
