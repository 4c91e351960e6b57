# Blood count and coagulation. A count that names a `percent` feature is worked out from it and
# the white cells of the same sample when it was not measured.
wbc:
  label: White cells
  group: lab
  unit: 10^9/L
  precision: 2
  plausible: [0, 900]
  usual: [4, 11]
  direction: higher
  units: {10*9/L: 1}
  chart:
    loinc: 6690-2 804-5 26464-8 49498-9 33256-9 12227-5

neutrophils:
  label: Neutrophils
  group: lab
  unit: 10^9/L
  precision: 2
  plausible: [0, 300]
  usual: [1.8, 7.5]
  direction: higher
  units: {10*9/L: 1}
  chart:
    loinc: 751-8 753-4 26499-4
    percent: neutrophil_percent

neutrophil_percent:
  label: Neutrophil share of white cells
  group: lab
  unit: "%"
  precision: 1
  plausible: [0, 100]
  usual: [40, 75]
  direction: higher
  units: {"%": 1}
  chart:
    loinc: 770-8 23761-0 26511-6

lymphocytes:
  label: Lymphocytes
  group: lab
  unit: 10^9/L
  precision: 2
  plausible: [0, 800]
  usual: [1, 4]
  direction: lower
  units: {10*9/L: 1}
  chart:
    loinc: 731-0 732-8 26474-7
    percent: lymphocyte_percent

lymphocyte_percent:
  label: Lymphocyte share of white cells
  group: lab
  unit: "%"
  precision: 1
  plausible: [0, 100]
  usual: [20, 45]
  direction: lower
  units: {"%": 1}
  chart:
    loinc: 736-9 737-7 26478-8

eosinophils:
  label: Eosinophils
  group: lab
  unit: 10^9/L
  precision: 2
  plausible: [0, 150]
  usual: [0, 0.5]
  direction: lower
  units: {10*9/L: 1}
  chart:
    loinc: 711-2 712-0 26449-9
    percent: eosinophil_percent

eosinophil_percent:
  label: Eosinophil share of white cells
  group: lab
  unit: "%"
  precision: 1
  plausible: [0, 100]
  usual: [0, 6]
  direction: lower
  units: {"%": 1}
  chart:
    loinc: 713-8 714-6 26450-7

monocytes:
  label: Monocytes
  group: lab
  unit: 10^9/L
  precision: 2
  plausible: [0, 150]
  usual: [0.2, 1]
  units: {10*9/L: 1}
  chart:
    loinc: 742-7 743-5 26484-6
    percent: monocyte_percent

monocyte_percent:
  label: Monocyte share of white cells
  group: lab
  unit: "%"
  precision: 1
  plausible: [0, 100]
  usual: [2, 10]
  units: {"%": 1}
  chart:
    loinc: 5905-5 744-3 26485-3

platelets:
  label: Platelets
  group: lab
  unit: 10^9/L
  plausible: [0, 4000]
  usual: [150, 400]
  direction: lower
  units: {10*9/L: 1}
  chart:
    loinc: 777-3 778-1 26515-7 49497-1

hemoglobin:
  label: Haemoglobin
  group: lab
  unit: g/dL
  precision: 1
  plausible: [1.5, 26]
  usual: [12, 17]
  direction: lower
  units: {g/dL: 1, mmol/L: 1.611}
  chart:
    loinc: 718-7 20509-6 55782-7 30313-1 14775-1 30350-3 76769-9 30352-9 59260-0 75928-2

hematocrit:
  label: Haematocrit
  group: lab
  unit: "%"
  precision: 1
  plausible: [5, 80]
  usual: [36, 50]
  direction: lower
  units: {"%": 1}
  bases: {fraction: {"{number}": 100}}
  chart:
    loinc: 4544-3 20570-8 4545-0 31100-1 48703-3 32354-3 41654-5
    by_basis:
      fraction: 71833-8

rdw:
  label: Red cell distribution width (CV)
  group: lab
  unit: "%"
  precision: 1
  plausible: [8, 50]
  usual: [11.5, 14.5]
  direction: higher
  units: {"%": 1}
  chart:
    loinc: 788-0 30385-9

rdw_sd:
  label: Red cell distribution width (SD)
  group: lab
  unit: fL
  precision: 1
  plausible: [20, 160]
  usual: [37, 50]
  direction: higher
  units: {fL: 1}
  chart:
    loinc: 21000-5 30384-2

esr:
  label: Erythrocyte sedimentation rate
  group: lab
  unit: mm/h
  plausible: [0, 200]
  usual: [0, 20]
  direction: higher
  units: {mm/h: 1}
  chart:
    loinc: 30341-2 4537-7 82477-1 4538-5

prothrombin_time:
  label: Prothrombin time
  group: lab
  unit: s
  precision: 1
  plausible: [5, 320]
  usual: [11, 13.5]
  direction: higher
  units: {s: 1}
  chart:
    loinc: 5902-2 5964-2

inr:
  label: INR
  group: lab
  precision: 2
  plausible: [0.4, 30]
  usual: [0.8, 1.2]
  direction: higher
  units: {"{number}": 1}
  chart:
    loinc: 6301-6 34714-6 46418-0

aptt:
  label: Activated partial thromboplastin time
  group: lab
  unit: s
  precision: 1
  plausible: [10, 400]
  usual: [25, 35]
  direction: higher
  units: {s: 1}
  chart:
    loinc: 14979-9 3173-2

d_dimer:  # the code or the unit must say FEU or DDU
  label: D-dimer
  group: lab
  unit: ng/mL FEU
  plausible: [10, 500000]
  usual: [0, 500]
  direction: higher
  bases: {FEU: {ng/mL: 1}, DDU: {ng/mL: 2}}
  chart:
    loinc: 7799-0 3246-6 30240-6
    by_basis:
      FEU: 48065-7 48067-3 71427-9
      DDU: 48066-5 48058-2 91556-1
    approximate: DDU

fibrinogen:
  label: Fibrinogen
  group: lab
  unit: mg/dL
  plausible: [15, 2500]
  usual: [200, 400]
  direction: either
  units: {mg/dL: 1}
  chart:
    loinc: 3255-7 48664-7 30902-1

fdp:
  label: Fibrin degradation products
  group: lab
  unit: µg/mL
  precision: 1
  plausible: [0, 2000]
  usual: [0, 5]
  direction: higher
  units: {ug/mL: 1}
  chart:
    loinc: 30226-5
