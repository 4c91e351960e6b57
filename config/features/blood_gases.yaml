# Blood gases. Only a sample known to be arterial feeds an arterial feature.
ph:
  label: Arterial pH
  group: lab
  precision: 2
  plausible: [6.3, 8]
  usual: [7.35, 7.45]
  direction: either
  units: {"[pH]": 1}
  chart:
    loinc: 2744-1 33254-4

pco2:
  label: Arterial pCO2
  group: lab
  unit: mmHg
  plausible: [5, 250]
  usual: [35, 45]
  direction: either
  units: {"mm[Hg]": 1}
  chart:
    loinc: 2019-8 32771-8

po2:
  label: Arterial pO2
  group: lab
  unit: mmHg
  plausible: [15, 760]
  usual: [80, 100]
  direction: lower
  units: {"mm[Hg]": 1}
  chart:
    loinc: 2703-7 19255-9

base_excess:
  label: Arterial base excess
  group: lab
  unit: mmol/L
  precision: 1
  plausible: [-45, 45]
  usual: [-2, 2]
  direction: lower
  units: {mmol/L: 1, meq/L: 1}
  bases: {deficit: {mmol/L: -1, meq/L: -1}}
  chart:
    loinc: 1925-7 19235-1
    by_basis:
      deficit: 1922-4

pf_ratio:
  label: PaO2/FiO2
  group: lab
  unit: mmHg
  plausible: [15, 800]
  usual: [400, 500]
  direction: lower
  units: {"mm[Hg]": 1}
  chart:
    loinc: 50984-4

venous_ph:
  label: Venous pH
  group: lab
  precision: 2
  plausible: [6.3, 8]
  usual: [7.31, 7.41]
  direction: either
  units: {"[pH]": 1}
  chart:
    loinc: 2746-6

venous_pco2:
  label: Venous pCO2
  group: lab
  unit: mmHg
  plausible: [5, 250]
  usual: [41, 51]
  direction: either
  units: {"mm[Hg]": 1}
  chart:
    loinc: 2021-4

venous_po2:
  label: Venous pO2
  group: lab
  unit: mmHg
  plausible: [5, 760]
  usual: [30, 50]
  units: {"mm[Hg]": 1}
  chart:
    loinc: 2705-2

venous_base_excess:
  label: Venous base excess
  group: lab
  unit: mmol/L
  precision: 1
  plausible: [-45, 45]
  usual: [-2, 2]
  direction: lower
  units: {mmol/L: 1, meq/L: 1}
  bases: {deficit: {mmol/L: -1, meq/L: -1}}
  chart:
    loinc: 1927-3
    by_basis:
      deficit: 1924-0

blood_ph:
  label: pH, capillary or unstated sample
  group: lab
  precision: 2
  plausible: [6.3, 8]
  usual: [7.31, 7.45]
  direction: either
  units: {"[pH]": 1}
  chart:
    loinc: 11558-4 2745-8

blood_pco2:
  label: pCO2, capillary or unstated sample
  group: lab
  unit: mmHg
  plausible: [5, 250]
  usual: [35, 51]
  direction: either
  units: {"mm[Hg]": 1}
  chart:
    loinc: 11557-6 2020-6

blood_po2:
  label: pO2, capillary or unstated sample
  group: lab
  unit: mmHg
  plausible: [5, 760]
  units: {"mm[Hg]": 1}
  chart:
    loinc: 11556-8 2704-5

blood_base_excess:
  label: Base excess, capillary or unstated sample
  group: lab
  unit: mmol/L
  precision: 1
  plausible: [-45, 45]
  usual: [-2, 2]
  direction: lower
  units: {mmol/L: 1, meq/L: 1}
  bases: {deficit: {mmol/L: -1, meq/L: -1}}
  chart:
    loinc: 11555-0 1926-5
    by_basis:
      deficit: 30318-0
