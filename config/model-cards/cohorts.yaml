# The public cohorts, as model cards and study reports credit them. Counts come from the data.
divine:
  title: DIVINE
  setting: Five hospitals in Spain
  era: Four waves, 2020 to 2021
  credit: Pallarès and others, doi:10.1007/s40121-022-00705-w; github.com/bruigtp/DIVINE-datasets
  terms: GPL 3 or later, as the R package DIVINE; the authors ask for citation
  caveats:
    - About 65% of its deaths followed a decision to limit care. That decision is never an input,
      but the model learns from outcomes that it shaped, so a high risk must not be used to make one.
    - SpO2 was often taken on oxygen. There is no urea, creatinine or platelet count, and the
      D-dimer, of a kind not stated, is read as FEU.
    - A quarter of the patients (record_id divisible by 4) is locked away and used for nothing here.
montefiore:
  title: Montefiore
  setting: One health system in New York
  era: Spring 2020
  credit: Altschul and others, doi:10.1038/s41598-020-73962-9; Dryad, doi:10.5061/dryad.7d7wm37sz
  terms: CC0 by Dryad's policy (not confirmed on the record itself)
  caveats:
    - It has no sex, symptoms, pulse or respiratory rate, so 4C is incomplete there.
    - Its mean arterial pressure looks like the worst of the stay, and its chronic diseases do not
      seem to belong to their rows; neither is used. Its troponin, of a kind not stated, is read as T.
    - In the last rows of the public file, vitals and labs sit beside the wrong patient.
    - Every fourth row is locked away and used for nothing here.
stonybrook:
  title: Stony Brook
  setting: One hospital in New York
  era: "2020"
  credit: Saltz and others, The Cancer Imaging Archive, COVID-19-NY-SBU, doi:10.7937/TCIA.BBAG-2923
  terms: CC BY 4.0, according to third parties
  caveats:
    - Age comes in three bands, each read as a typical age. Sex is blank almost only in patients who died, so its figures by
      sex are biased.
    - Every fourth row is locked away and used for nothing here.
tongji:
  title: Tongji
  setting: One hospital in Wuhan, China
  era: Early 2020
  credit: Yan and others, doi:10.1038/s42256-020-0180-7; github.com/HAIRLAB/Pre_Surv_COVID_19
  terms: MIT
  caveats:
    - It has labs but no vitals or history. Nearly half died, and LDH alone gives an AUC of about
      0.92, so it flatters any model.
brazil-2022:
  title: e-SUS Brazil
  setting: Notified cases in ten Brazilian states
  era: 2022 (Omicron), by its authors' account
  credit: Brazil's Ministry of Health, as prepared for doi:10.1016/j.eswa.2023.122670;
    github.com/WallaceHolanda/covid_mortality_risk_prediction
  terms: Government open data; the terms of the prepared copy are not verified
  caveats:
    - Age comes in bands, each read as a typical age. A condition that was not recorded was written
      as absent. Only vaccine doses before 2022 are counted.
    - Adult fatality varies about fivefold between states.
mexico-2020:
  title: Mexico 2020
  setting: National surveillance in Mexico
  era: 2020, before vaccination
  credit: Secretaría de Salud, Mexico, open data
  terms: Free use with attribution, according to a third party
  caveats:
    - It has only age, sex and chronic diseases, and is rich in inpatients. The copy is cut off at a
      spreadsheet's row limit, so it is not a random sample.
mexico-2025:
  title: Mexico 2025
  setting: National surveillance in Mexico
  era: January 2025 to April 2026
  credit: Secretaría de Salud, Mexico, open data
  terms: Free use with attribution, according to a third party
  caveats:
    - It has only age, sex and chronic diseases, and is selected for severity. Its last 30 days
      are dropped, since their deaths are not all recorded yet.
li2020:
  title: Autoencoder study
  setting: Case reports gathered from many countries
  era: To mid-2020
  credit: The study's authors, github.com/stccenter/COVID-19
  terms: No licence stated; used only to reproduce that study
  caveats:
    - Deaths cluster in a few places, where chronic disease was also recorded more fully, so
      accuracy here overstates what a hospital would see.
