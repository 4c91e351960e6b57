# The time rules of the mapping. docs/mapping.md explains each.
adult_age: 18

current_days: 28  # a diagnosis or positive test is recent for this long; a longer gap is a new episode
linked_days: 90  # a diagnosis filed under the present stay may have begun this long before it
symptom_days: 21  # symptoms this long before the index time belong to the illness

clock_skew_minutes: 5  # in a live call, what is stamped this far ahead of our clock has happened

transfer_hours: 6  # hospital encounters this close together are one stay
unclosed_days:  # how long an encounter without an end counts as running
  inpatient: 180
  emergency: 3
  outpatient: 1
  finished: 28  # a stay that says it is over, but not when

lead_in_hours: 6  # triage comes before the recorded time of admission
window_hours: 24  # the first value up to this long after the index time is an index value
look_back_hours:  # failing that, the last value before, if no older than this
  vital: 24
  lab: 72

cautions:  # groups that the training cohorts barely cover
  pregnancy: "Pregnant: the model has seen few such patients, and NEWS2 does not apply."
  immunosuppression: "Immunosuppressed: the model has seen few such patients."
  dialysis: "On dialysis: the model has seen few such patients."
  ventilated: "Ventilated: the model has seen few such patients."
