# Vital signs, oxygen support and body size. Plausible ranges admit the sickest living patients:
# they catch wrong units and slips of the hand, not abnormal values.
systolic_bp:
  label: Systolic blood pressure
  group: vital
  unit: mmHg
  plausible: [30, 320]
  usual: [100, 140]
  direction: lower
  units: {"mm[Hg]": 1}
  chart:
    loinc: 8480-6 8459-0 8460-8 8461-6 76534-7 76215-3 11378-7
    snomed: 271649006 72313002

diastolic_bp:
  label: Diastolic blood pressure
  group: vital
  unit: mmHg
  plausible: [10, 220]
  usual: [60, 90]
  direction: lower
  units: {"mm[Hg]": 1}
  chart:
    loinc: 8462-4 8453-3 8454-1 8455-8 76535-4 76213-8
    snomed: 271650006

mean_arterial_pressure:
  label: Mean arterial pressure
  group: vital
  unit: mmHg
  plausible: [15, 250]
  usual: [70, 105]
  direction: lower
  units: {"mm[Hg]": 1}
  chart:
    loinc: 8478-0 76536-2 76214-6
    snomed: 6797001

heart_rate:
  label: Heart rate
  group: vital
  unit: /min
  plausible: [10, 320]
  usual: [60, 100]
  direction: higher
  units: {/min: 1}
  chart:
    loinc: 8867-4 8889-8 8893-0 68999-2 69000-8 69001-6 11328-2 76282-3
    snomed: 364075005 78564009

respiratory_rate:
  label: Respiratory rate
  group: vital
  unit: /min
  plausible: [2, 100]
  usual: [12, 20]
  direction: higher
  units: {/min: 1}
  chart:
    loinc: 9279-1 76528-9 76174-2 11291-2 76170-0 76171-8
    snomed: 86290005

temperature:
  label: Temperature
  group: vital
  unit: °C
  precision: 1
  plausible: [24, 45]
  usual: [36.1, 37.8]
  direction: either
  units: {Cel: 1}
  chart:
    loinc: 8310-5 8331-1 8328-7 8332-9 8333-7 76011-6 75539-7 8329-5 8334-5 60836-4
    snomed: 386725007 276885007

spo2:
  label: Oxygen saturation
  group: vital
  unit: "%"
  plausible: [10, 100]
  usual: [95, 100]
  direction: lower
  units: {"%": 1}
  chart:
    loinc: 59408-5 59410-1 59417-6 2708-6
    snomed: 431314004 442476006 103228002

fio2:  # paired with the saturation; 21 only for known room air
  label: Inspired oxygen (FiO2)
  group: vital
  unit: "%"
  plausible: [21, 100]
  usual: [21, 21]
  direction: higher
  units: {"%": 1}
  bases: {fraction: {"{number}": 100}}
  fraction_up_to: 1  # ventilators send 0.4 and call it %
  chart:
    loinc: 3150-0 19994-3 19996-8
    snomed: 250774007
    by_basis:
      fraction: 71835-3

oxygen_flow:
  label: Oxygen flow
  group: vital
  unit: L/min
  precision: 1
  plausible: [0, 100]
  usual: [0, 0]
  direction: higher
  units: {L/min: 1}
  chart:
    loinc: 3151-8
    snomed: 427081008

on_oxygen:
  label: On supplemental oxygen
  group: vital
  kind: flag
  direction: higher

ventilated:
  label: Mechanical ventilation
  group: vital
  kind: flag
  direction: higher

gcs:
  label: Glasgow Coma Scale
  group: vital
  plausible: [3, 15]
  usual: [15, 15]
  direction: lower
  units: {"{number}": 1}
  chart:
    loinc: 9269-2
    snomed: 248263006

gcs_eye:
  label: GCS eye opening
  group: vital
  plausible: [1, 4]
  usual: [4, 4]
  direction: lower
  units: {"{number}": 1}
  chart:
    loinc: 9267-6
    scale: LA6553-7 LA6554-5 LA6555-2 LA6556-0

gcs_verbal:
  label: GCS verbal response
  group: vital
  plausible: [1, 5]
  usual: [5, 5]
  direction: lower
  units: {"{number}": 1}
  chart:
    loinc: 9270-0
    scale: LA6557-8 LA6558-6 LA6559-4 LA6560-2 LA6561-0

gcs_motor:
  label: GCS motor response
  group: vital
  plausible: [1, 6]
  usual: [6, 6]
  direction: lower
  units: {"{number}": 1}
  chart:
    loinc: 9268-4
    scale: LA6562-8 LA6563-6 LA6564-4 LA6565-1 LA6566-9 LA6567-7

bmi:
  label: Body mass index
  group: vital
  unit: kg/m²
  precision: 1
  plausible: [8, 150]
  usual: [18.5, 25]
  direction: either
  units: {kg/m2: 1}
  chart:
    loinc: 39156-5
    snomed: 60621009
    look_back_days: 730

height:
  label: Height
  group: vital
  unit: cm
  plausible: [55, 260]
  units: {cm: 1}
  chart:
    loinc: 8302-2 3137-7 8306-3 8308-9
    snomed: 50373000
    look_back_days: 3650

weight:
  label: Weight
  group: vital
  unit: kg
  precision: 1
  plausible: [15, 650]
  units: {kg: 1}
  chart:
    loinc: 29463-7 3141-9 3142-7
    snomed: 27113001
    look_back_days: 730
