# How FiO2 is estimated when the chart gives only a flow or a device. These are the usual bedside
# approximations, and every value that comes from them is marked as estimated.
fio2_by_flow:  # L/min: %, with straight lines between; about four points a litre by cannula
  {0: 21, 1: 24, 6: 44, 8: 50, 10: 60, 15: 80}

# An Observation or component with one of these codes has the device as its value.
asked_by: {loinc: 107117-4 74206-4}

# A device can also be the Observation's own code. Where `by_flow` is set, a recorded flow decides.
devices:
  room-air:
    label: room air
    fio2: 21
    codes: {snomed: 722742002, loinc: 59410-1, words: [room air, ra, air, none (room air)]}
  oxygen:
    label: oxygen by an unstated device
    by_flow: true
    codes: {snomed: 371825009 57485005}
  nasal-cannula:
    label: nasal cannula
    fio2: 32
    by_flow: true
    codes: {snomed: 336623009 371907003, words: [nasal cannula, nc]}
  face-mask:
    label: face mask
    fio2: 44
    by_flow: true
    codes: {snomed: 261352009 336602003, words: [simple mask, face mask, simple face mask]}
  venturi-mask:
    label: Venturi mask
    fio2: 35
    codes: {snomed: 428285009, words: [venturi mask]}
  reservoir-mask:
    label: non-rebreather mask
    fio2: 80
    codes: {snomed: 427591007, words: [non-rebreather mask, non-rebreather, nrb]}
  high-flow:
    label: high-flow nasal cannula
    fio2: 60
    codes: {snomed: 426854004, words: [high flow nasal cannula, high-flow nasal cannula, hfnc]}
  non-invasive-ventilation:
    label: non-invasive ventilation
    fio2: 50
    ventilated: true
    codes: {snomed: 428311008 47545007 243142003, words: [cpap, bipap, niv]}
  ventilator:
    label: ventilator
    fio2: 60
    ventilated: true
    codes:
      snomed: 706172005 40617009 444932008
      icd10: Z99.11
      words: [ventilator, mechanical ventilation]

# Support recorded apart from a saturation belongs to it within these limits.
same_time_minutes: 30  # either side; the only way in which room air is ever paired
oxygen_lasts_hours: 8  # oxygen charted before a saturation is taken as still running
