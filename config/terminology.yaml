# Code systems, and the concepts that steer the mapping without being features. ICD-10 codes are
# prefixes. The lists are model-labelled and have had no clinical review.
systems:  # the first URI is the one that we write
  loinc:
    - http://loinc.org
    - https://loinc.org
    - urn:oid:2.16.840.1.113883.6.1
    - urn:oid:1.2.246.537.6.96  # Epic's flowsheets repeat LOINC values under this one
  snomed: [http://snomed.info/sct, https://snomed.info/sct, urn:oid:2.16.840.1.113883.6.96]
  icd10:
    - http://hl7.org/fhir/sid/icd-10
    - http://hl7.org/fhir/sid/icd-10-cm
    - http://fhir.de/CodeSystem/bfarm/icd-10-gm
    - http://fhir.de/CodeSystem/dimdi/icd-10-gm
    - urn:oid:2.16.840.1.113883.6.3
    - urn:oid:2.16.840.1.113883.6.90
  cvx: [http://hl7.org/fhir/sid/cvx, urn:oid:2.16.840.1.113883.12.292]
  atc: [http://www.whocc.no/atc, http://fhir.de/CodeSystem/bfarm/atc]
  encounter_class:
    - http://terminology.hl7.org/CodeSystem/v3-ActCode
    - http://hl7.org/fhir/v3/ActCode
    - urn:oid:2.16.840.1.113883.5.4
    - http://terminology.hl7.org/CodeSystem/v2-0004
  answer:
    - http://terminology.hl7.org/CodeSystem/v2-0136
    - http://terminology.hl7.org/CodeSystem/v2-0532
    - http://terminology.hl7.org/CodeSystem/v3-ObservationInterpretation
    - http://terminology.hl7.org/CodeSystem/v3-NullFlavor
  disposition: [http://terminology.hl7.org/CodeSystem/discharge-disposition]
  us_disposition: [https://www.nubc.org/CodeSystem/PatDischargeStatus]

concepts:
  covid:
    icd10: U07.1 J12.82
    snomed:
      840539006 1119302008 1240751000000100 1240581000000104 882784691000119100 674814021000119106
      880529761000119102 138389411000119105
  any-coronavirus: {icd10: B34.2 B97.2, snomed: 186747009}  # COVID-19 was once coded so
  suspected-covid: {icd10: U07.2, snomed: 840544004 1240761000000102}
  # These overrule a disease's own code beside them in the same Condition.
  past-illness:
    icd10: Z85 Z86.16 Z86.32 U08.9 U09.9
    snomed: 292508471000119105 1119303003 1119304009 1325161000000102
  family-history: {icd10: Z80 Z81 Z82 Z83 Z84, snomed: 312824007 416471007 57177007}
  cause-of-death: {loinc: 79378-6 69453-9, snomed: 16100001}

  covid-test:  # nucleic acid, antigen and culture; never antibodies or cycle thresholds
    loinc:
      94500-6 94309-2 94759-8 95406-5 94845-5 94565-9 95608-6 94533-7 94316-7 94307-6 94308-4
      94756-4 94757-2 94760-6 95409-9 95425-5 96448-6 94534-5 94314-2 96091-4 96120-1 96123-5
      94559-2 94639-2 95824-9 94640-0 94641-8 94315-9 94758-0 94531-1 94306-8 95826-4 94558-4
      95209-3 96119-3 97097-0 94763-0 94660-8 94502-2 94647-5 94310-0 94532-9
  organism-test:  # "detected" could mean influenza, so the result must name the virus
    loinc: 95423-0 95422-2 95380-2 95941-1 95942-9 11475-1 41852-5
  sars-cov-2: {snomed: 840533007}
  symptom-report: {loinc: 75325-1}  # the symptom is the value
  symptom-onset: {loinc: 65222-2 11368-8}
  blood-pressure: {loinc: 85354-9 55284-4 35094-2}  # a panel, which some send as the text "120/80"

  present:  # also "yes", "positive" and "detected"
    snomed: 260373001 10828004 11214006 52101004 373066001 410605003 410515003
    loinc: LA11882-0 LA6576-8 LA33-6 LA9633-4
    answer: Y POS DET
    words: [positive, pos, detected, reactive, present, "yes", sars-cov-2 detected,
            sars-cov-2 rna detected]
  absent:
    snomed: 260415000 260385009 131194007 2667000 373067005 410594000 723511001 410516002
    loinc: LA11883-8 LA6577-6 LA32-8 LA9634-2
    answer: N NEG ND
    words: [negative, neg, not detected, undetected, none detected, non-reactive, nonreactive,
            absent, "no", sars-cov-2 not detected, sars-cov-2 rna not detected]
  undetermined:
    snomed: 419984006 82334004 42425007 125154007 455371000124106 261665006
    loinc: LA9663-1 LA11885-3 LA13548-5 LA15841-2 LA4489-6
    answer: UNK ASKU NASK IND
    words: [inconclusive, indeterminate, equivocal, invalid, unknown, pending]
  unconfirmed: {snomed: 410593006 415684004 410590009 410592001}

  # The words are DSTU2's classes.
  inpatient: {encounter_class: IMP ACUTE NONAC SS OBSENC I, words: [inpatient]}
  emergency: {encounter_class: EMER E, words: [emergency]}
  outpatient:
    encounter_class: AMB HH VR FLD PRENC O P R
    words: [outpatient, ambulatory, home, virtual, field, daytime]
  died-in-hospital: {disposition: exp, us_disposition: 20 40 41 42, snomed: 371828006 419099009}

  male: {snomed: 248153007, loinc: LA2-8, words: [male, m]}
  female: {snomed: 248152002, loinc: LA3-6, words: [female, f]}

  covid-vaccine:
    cvx:
      207 208 210 211 212 213 217 218 219 221 225 226 227 228 229 230 300 301 302 308 309 310 311
      312 313 500 501 502 503 504 505 506 507 508 509 510 511 512 513 514 515 516 517 518 519 520 521
    snomed: 1119305005 1119349007 1156257007 1157024006 1162643001 28531000087107 29061000087103
    atc: J07BX03 J07BN J07BN01 J07BN02 J07BN03 J07BN04 J07BN05

# Where a Patient can state sex, the most biological first. Patient.gender comes after these.
sex_extensions:
  - http://hl7.org/fhir/us/core/StructureDefinition/us-core-birthsex
  - http://hl7.org/fhir/us/core/StructureDefinition/us-core-individual-sex
  - http://hl7.org/fhir/us/core/StructureDefinition/us-core-sex

# The ends of the URLs of modifier extensions whose value is present, absent, unconfirmed or
# undetermined. A resource with any other modifier extension is set aside.
certainty_extensions: [uncertainty-of-presence, certainty-of-presence, certainty-of-absence]
