# Clinical chemistry. A factor between mass and moles comes from the molar mass. The unit received
# decides the conversion, whichever kind of unit the code usually carries.
sodium:
  label: Sodium
  group: lab
  unit: mmol/L
  plausible: [90, 215]
  usual: [135, 145]
  direction: either
  units: {mmol/L: 1, meq/L: 1}
  chart:
    loinc: 2951-2 2947-0 32717-1 39791-9 77139-4

potassium:
  label: Potassium
  group: lab
  unit: mmol/L
  precision: 1
  plausible: [1, 12]
  usual: [3.5, 5.1]
  direction: either
  units: {mmol/L: 1, meq/L: 1}
  chart:
    loinc: 2823-3 6298-4 32713-0 39789-3 77142-8

chloride:
  label: Chloride
  group: lab
  unit: mmol/L
  plausible: [50, 180]
  usual: [98, 107]
  direction: either
  units: {mmol/L: 1, meq/L: 1}
  chart:
    loinc: 2075-0 2069-3 41650-3 41649-5 77138-6

total_co2:
  label: Total CO2
  group: lab
  unit: mmol/L
  plausible: [1, 70]
  usual: [22, 30]
  direction: lower
  units: {mmol/L: 1, meq/L: 1}
  chart:
    loinc: 2028-9 57922-7 20565-8 34728-6 2026-3 2027-1 77143-6

bicarbonate:
  label: Bicarbonate
  group: lab
  unit: mmol/L
  plausible: [1, 70]
  usual: [22, 29]
  direction: lower
  units: {mmol/L: 1, meq/L: 1}
  chart:
    loinc: 1963-8 1962-0 1959-6 1960-4 14627-4
    stand_in: total_co2

calcium:
  label: Calcium, total
  group: lab
  unit: mg/dL
  precision: 1
  plausible: [2.5, 25]
  usual: [8.5, 10.3]
  direction: lower
  units: {mg/dL: 1, mmol/L: 4.008, meq/L: 2.004}
  chart:
    loinc: 17861-6 49765-1 2000-8 1996-8 35246-8

phosphorus:
  label: Phosphorus
  group: lab
  unit: mg/dL
  precision: 1
  plausible: [0.2, 35]
  usual: [2.5, 4.5]
  direction: either
  units: {mg/dL: 1, mmol/L: 3.097}
  chart:
    loinc: 2777-1 2774-8 14879-1 24519-1

magnesium:
  label: Magnesium
  group: lab
  unit: mg/dL
  precision: 1
  plausible: [0.2, 20]
  usual: [1.7, 2.4]
  direction: either
  units: {mg/dL: 1, mmol/L: 2.4305, meq/L: 1.21525}
  chart:
    loinc: 19123-9 21377-7 2601-3 2593-2

glucose:
  label: Glucose
  group: lab
  unit: mg/dL
  plausible: [8, 2700]
  usual: [70, 140]
  direction: higher
  units: {mg/dL: 1, mmol/L: 18.016}
  chart:
    loinc:
      2345-7 2339-0 2340-8 41651-1 41652-9 41653-7 32016-8 74774-1 1558-6 14749-6 15074-8 39481-7
      39480-9 14743-9 77135-2 35211-2

urea:  # a mass is that of the nitrogen (BUN) or of the whole molecule
  label: Urea
  group: lab
  unit: mmol/L
  precision: 1
  plausible: [0.2, 150]
  usual: [2.5, 7.1]
  direction: higher
  units: {mmol/L: 1}
  bases: {BUN: {mg/dL: 0.357015}, urea: {mg/dL: 0.1665}}
  chart:
    by_basis:
      urea: 22664-7 3091-6 20977-5 72903-8 77136-0 42571-0
      BUN: 3094-0 6299-2 12961-9 12962-7 14937-7 59570-2 35234-4

creatinine:
  label: Creatinine
  group: lab
  unit: mg/dL
  precision: 2
  plausible: [0.05, 45]
  usual: [0.6, 1.2]
  direction: higher
  units: {mg/dL: 1, mmol/L: 11.312}
  chart:
    loinc: 2160-0 38483-4 21232-4 14682-9 59826-8 77140-2 35203-9

egfr:
  label: eGFR
  group: lab
  unit: mL/min/1.73 m²
  plausible: [0, 300]
  usual: [60, 120]
  direction: lower
  units: {"mL/min/{1.73_m2}": 1}
  chart:
    loinc: 98979-8 98980-6 62238-1 33914-3 77147-7 69405-9 50210-4 48642-3 48643-1 88294-4 88293-6

uric_acid:
  label: Uric acid
  group: lab
  unit: mg/dL
  precision: 1
  plausible: [0.1, 50]
  usual: [2.5, 7]
  direction: higher
  units: {mg/dL: 1, mmol/L: 16.811}
  chart:
    loinc: 3084-1 14933-6

osmolality:
  label: Osmolality
  group: lab
  unit: mOsm/kg
  plausible: [190, 500]
  usual: [275, 295]
  direction: either
  units: {mosm/kg: 1}
  chart:
    loinc: 2692-2 18182-6

total_protein:
  label: Total protein
  group: lab
  unit: g/dL
  precision: 1
  plausible: [1.5, 18]
  usual: [6, 8.3]
  direction: lower
  units: {g/dL: 1}
  chart:
    loinc: 2885-2

albumin:
  label: Albumin
  group: lab
  unit: g/dL
  precision: 1
  plausible: [0.5, 7.5]
  usual: [3.5, 5]
  direction: lower
  units: {g/dL: 1, mmol/L: 6.65}
  chart:
    loinc: 1751-7 61151-7 61152-5 2862-1 76631-1 77148-5 54347-0

ast:
  label: AST
  group: lab
  unit: U/L
  plausible: [1, 50000]
  usual: [10, 40]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 1920-8 30239-8 88112-8

alt:
  label: ALT
  group: lab
  unit: U/L
  plausible: [1, 30000]
  usual: [7, 55]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 1742-6 1743-4 1744-2 76625-3 77144-4

alp:
  label: Alkaline phosphatase
  group: lab
  unit: U/L
  plausible: [3, 10000]
  usual: [40, 130]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 6768-6 1783-0 77141-0

bilirubin:
  label: Bilirubin, total
  group: lab
  unit: mg/dL
  precision: 1
  plausible: [0, 90]
  usual: [0.1, 1.2]
  direction: higher
  units: {mg/dL: 1, mmol/L: 58.467}
  chart:
    loinc: 1975-2 42719-5 59827-6 59828-4 14631-6 54363-7 77137-8 35194-0

ldh:
  label: LDH
  group: lab
  unit: U/L
  plausible: [20, 50000]
  usual: [120, 250]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 2532-0 14804-9 14805-6
    notes:
      14805-6: pyruvate-to-lactate method, which reads higher

ck:
  label: Creatine kinase
  group: lab
  unit: U/L
  plausible: [2, 1000000]
  usual: [30, 200]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 2157-6

ck_mb:
  label: CK-MB mass
  group: lab
  unit: ng/mL
  precision: 1
  plausible: [0, 2000]
  usual: [0, 5]
  direction: higher
  units: {ng/mL: 1}
  chart:
    loinc: 13969-1 83092-7 49551-5

ck_mb_activity:
  label: CK-MB activity
  group: lab
  unit: U/L
  plausible: [0, 5000]
  usual: [0, 25]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 32673-6 2154-3

troponin_i:
  label: Troponin I
  group: lab
  unit: ng/mL
  precision: 3
  plausible: [0, 1000]
  usual: [0, 0.04]
  direction: higher
  units: {ng/mL: 1}
  chart:
    loinc: 10839-9 49563-0 42757-5 89579-7
    notes:
      89579-7: high-sensitivity assay

troponin_t:
  label: Troponin T
  group: lab
  unit: ng/mL
  precision: 3
  plausible: [0, 100]
  usual: [0, 0.014]
  direction: higher
  units: {ng/mL: 1}
  chart:
    loinc: 6598-7 48425-3 6597-9 67151-1
    notes:
      67151-1: high-sensitivity assay

nt_probnp:
  label: NT-proBNP
  group: lab
  unit: pg/mL
  plausible: [0, 500000]
  usual: [0, 300]
  direction: higher
  units: {pg/mL: 1, pmol/L: 8.457}
  chart:
    loinc: 33762-6 83107-3 71425-3 33763-4 83108-1

bnp:
  label: BNP
  group: lab
  unit: pg/mL
  plausible: [0, 70000]
  usual: [0, 100]
  direction: higher
  units: {pg/mL: 1, pmol/L: 3.46}
  chart:
    loinc: 30934-4 42637-9 47092-2

crp:
  label: C-reactive protein
  group: lab
  unit: mg/L
  precision: 1
  plausible: [0, 1000]
  usual: [0, 10]
  direction: higher
  units: {mg/L: 1, nmol/L: 0.105}
  chart:
    least_bound: 100  # high-sensitivity assays stop at ">10" or ">20", under most inpatients
    loinc: 1988-5 48421-2 76485-2 30522-7 71426-1 76486-0

procalcitonin:
  label: Procalcitonin
  group: lab
  unit: ng/mL
  precision: 2
  plausible: [0, 2000]
  usual: [0, 0.1]
  direction: higher
  units: {ng/mL: 1}
  chart:
    loinc: 33959-8 75241-0

ferritin:
  label: Ferritin
  group: lab
  unit: ng/mL
  plausible: [1, 500000]
  usual: [20, 300]
  direction: higher
  units: {ng/mL: 1, pmol/L: 0.445}
  chart:
    loinc: 2276-4 20567-4 24373-3 14723-1

il6:
  label: Interleukin 6
  group: lab
  unit: pg/mL
  precision: 1
  plausible: [0, 1000000]
  usual: [0, 7]
  direction: higher
  units: {pg/mL: 1}
  chart:
    loinc: 26881-3

lactate:
  label: Lactate
  group: lab
  unit: mmol/L
  precision: 1
  plausible: [0.1, 45]
  usual: [0.5, 2]
  direction: higher
  units: {mmol/L: 1, meq/L: 1, mg/dL: 0.111012}
  chart:
    loinc:
      2524-7 32693-4 2518-9 32132-3 2519-7 32133-1 19239-3 14118-4 59032-3 30242-2 30241-4 35245-0

ammonia:
  label: Ammonia
  group: lab
  unit: µmol/L
  plausible: [1, 3000]
  usual: [10, 50]
  direction: higher
  units: {umol/L: 1, ug/dL: 0.5872}
  chart:
    loinc: 16362-6 1841-6 1839-0 22763-7 20684-7 32664-5

amylase:
  label: Amylase
  group: lab
  unit: U/L
  plausible: [1, 30000]
  usual: [30, 110]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 1798-8 76630-3 77146-9

lipase:
  label: Lipase
  group: lab
  unit: U/L
  plausible: [1, 60000]
  usual: [10, 60]
  direction: higher
  units: {U/L: 1}
  chart:
    loinc: 3040-3

triglycerides:
  label: Triglycerides
  group: lab
  unit: mg/dL
  plausible: [10, 20000]
  usual: [40, 150]
  units: {mg/dL: 1, mmol/L: 88.545}
  chart:
    loinc: 2571-8 3043-7 14927-8 70218-3 35217-9

cholesterol:
  label: Cholesterol, total
  group: lab
  unit: mg/dL
  plausible: [15, 2500]
  usual: [120, 200]
  units: {mg/dL: 1, mmol/L: 38.666}
  chart:
    loinc: 2093-3 14647-2 35200-5

tsh:
  label: TSH
  group: lab
  unit: mIU/L
  precision: 2
  plausible: [0, 1500]
  usual: [0.4, 4.5]
  units: {"m[IU]/L": 1}
  chart:
    loinc: 3016-3 11579-0 11580-8 3015-5

t3:
  label: T3, total
  group: lab
  unit: ng/dL
  plausible: [5, 2000]
  usual: [80, 200]
  direction: lower
  units: {ng/dL: 1, nmol/L: 65.098}
  chart:
    loinc: 3053-6 83124-8 14930-2

free_t3:
  label: T3, free
  group: lab
  unit: pg/mL
  precision: 2
  plausible: [0.1, 50]
  usual: [2, 4.4]
  direction: lower
  units: {pg/mL: 1, pmol/L: 0.65098}
  chart:
    loinc: 3051-0 83127-1 14928-6 83126-3

t4:
  label: T4, total
  group: lab
  unit: µg/dL
  precision: 1
  plausible: [0.1, 50]
  usual: [5, 12]
  units: {ug/dL: 1, nmol/L: 0.077687}
  chart:
    loinc: 3026-2 83119-8 14921-1 83120-6

free_t4:
  label: T4, free
  group: lab
  unit: ng/dL
  precision: 2
  plausible: [0.02, 15]
  usual: [0.8, 1.8]
  units: {ng/dL: 1, pmol/L: 0.077687}
  chart:
    loinc: 3024-7 6892-4 83122-2 14920-3 83121-4

thyroglobulin:
  label: Thyroglobulin
  group: lab
  unit: ng/mL
  precision: 1
  plausible: [0, 500000]
  usual: [3, 40]
  units: {ng/mL: 1, pmol/L: 0.66}
  chart:
    loinc: 3013-0 14918-7
