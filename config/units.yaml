# Families of units that convert by a plain factor. Each unit is a UCUM code, with its size in the
# family's own terms and its everyday spellings. A feature that names one unit of a family accepts
# all of it. Letter case, spaces, the two micro signs and UCUM's {annotations} do not matter.
mass_concentration:
  g/dL: {size: 1.0e+1, spellings: [gm/dL, g%, g/100mL, gram per deciliter]}
  g/L: {size: 1, spellings: [gm/L, mg/mL, gram per liter]}
  mg/dL: {size: 1.0e-2, spellings: [mg%, mg/100mL, milligram per deciliter]}
  mg/L: {size: 1.0e-3, spellings: [milligram per liter]}
  ug/mL: {size: 1.0e-3, spellings: [mcg/mL]}
  ug/dL: {size: 1.0e-5, spellings: [mcg/dL]}
  ug/L: {size: 1.0e-6, spellings: [mcg/L, microgram per liter]}
  ng/mL: {size: 1.0e-6, spellings: [nanogram per milliliter]}
  ng/dL: {size: 1.0e-8}
  ng/L: {size: 1.0e-9}
  pg/mL: {size: 1.0e-9}
molar_concentration:
  mol/L: {size: 1}
  mmol/L: {size: 1.0e-3, spellings: [millimole per liter]}
  umol/L: {size: 1.0e-6, spellings: [mcmol/L, micromol/L, micromole per liter]}
  nmol/L: {size: 1.0e-9}
  pmol/L: {size: 1.0e-12}
equivalents:  # apart from moles, since calcium and magnesium carry two charges
  meq/L: {size: 1, spellings: [mval/L]}
cell_count:
  10*9/L:
    size: 1
    spellings: [10^9/L, x10*9/L, x10^9/L, 10E9/L, x10E9/L, 10**9/L, Gpt/L, Giga/L]
    exact_spellings: [G/L]  # g/L is a mass
  10*3/uL:
    size: 1
    spellings: [10^3/uL, x10*3/uL, x10^3/uL, 10E3/uL, x10E3/uL, x10(3)/uL, 10*3/mcL, 10^3/mcL, K/uL,
                K/mcL, K/mm3, K/cumm, thou/uL, thou/mm3, thousand/uL, 1000/uL, 10*3/mm3, 10^3/mm3,
                x10^3/mm3]
  /nL: {size: 1, spellings: [/nanoliter, 1/nL]}
  /uL: {size: 1.0e-3, spellings: ["#/uL", 1/uL, /mcL, cells/uL, cells/mcL]}
  /mm3: {size: 1.0e-3, spellings: [cells/mm3, /cumm, cells/cumm]}
  10*6/L: {size: 1.0e-3, spellings: [10^6/L, x10^6/L]}
enzyme_activity:
  U/L: {size: 1, spellings: ["[IU]/L", IU/L, UI/L, units/L, unit/L, unit per liter]}
  ukat/L: {size: 60}
  nkat/L: {size: 0.06}
hormone_activity:
  m[IU]/L: {size: 1, spellings: [mIU/L, mU/L]}
  u[IU]/mL: {size: 1, spellings: [uIU/mL, uU/mL, mcIU/mL]}
pressure:
  mm[Hg]: {size: 1, spellings: [mmHg, torr, millimeter of mercury]}
  kPa: {size: 7.50062}
rate:
  /min:
    size: 1
    spellings: [1/min, bpm, per minute, per min, /minute, min-1, beats/min, beats/minute,
                beats per minute, breaths/min, breaths/minute, breaths per minute, rpm]
temperature:
  Cel: {size: 1, spellings: [C, °C, ºC, degC, degrees C, Celsius, degree Celsius, degrees Celsius]}
  "[degF]":
    size: 0.5555555555555556
    zero: 32
    spellings: [F, °F, ºF, degF, degrees F, Fahrenheit, degree Fahrenheit, degrees Fahrenheit]
  K: {size: 1, zero: 273.15}
share:
  "%": {size: 1, spellings: [percent, "%O2"]}
  "1": {size: 100, spellings: [fraction]}
  L/L: {size: 100}
flow:
  L/min: {size: 1, spellings: [LPM, liters/min, litres/min, liters/minute, liter per minute, liters per minute]}
  mL/min: {size: 1.0e-3}
filtration:  # laboratories often leave the body surface out of the unit; the code implies it
  mL/min/{1.73_m2}:
    size: 1
    spellings: [mL/min, mL/min/1.73m2, mL/min/1.73m^2, mL/min/1.73m*2, "mL/min/1,73m2", mL/min/1.73,
                mL/min/1.73sqm, mL/min/(173.10*-2.m2)]
  mL/s/{1.73_m2}: {size: 60, spellings: [mL/s/1.73m2]}
length:
  cm: {size: 1, spellings: [centimeter, centimeters]}
  m: {size: 100, spellings: [meter, meters]}
  "[in_i]": {size: 2.54, spellings: [in, inch, inches, "[in_us]"]}
weight:
  kg: {size: 1, spellings: [kilogram, kilograms]}
  g: {size: 1.0e-3, spellings: [gram, grams]}
  "[lb_av]": {size: 0.45359237, spellings: [lb, lbs, pound, pounds]}
  "[oz_av]": {size: 0.028349523125, spellings: [oz]}
body_mass_index:
  kg/m2: {size: 1, spellings: [kg/m^2, kg/m*2, kg.m-2]}
sedimentation:
  mm/h: {size: 1, spellings: [mm/hr, mm/hour, mm/1h]}
seconds:
  s: {size: 1, spellings: [sec, secs, second, seconds]}
days:
  d: {size: 1, spellings: [day, days]}
  wk: {size: 7, spellings: [week, weeks]}
years:
  a: {size: 1, spellings: [y, yr, yrs, year, years]}
cell_volume:
  fL: {size: 1, spellings: [um3]}
osmolality:
  mosm/kg: {size: 1, spellings: [mmol/kg, mosmol/kg, mOsm/kg H2O]}
acidity:
  "[pH]": {size: 1, spellings: ["", "1", pH, units, pH units]}
number:  # the only other family in which a value needs no unit
  "{number}": {size: 1, spellings: ["1", INR, ratio, score, points, doses]}
