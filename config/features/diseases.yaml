# Chronic disease groups, after the Quan coding of the Charlson index. ICD-10 codes are prefixes. The
# lists are model-labelled and have had no clinical review.
#   lasting:       counts even when marked as resolved, as an old infarction does
#   complication:  COVID-19 can cause it, so it never counts when first recorded later in the episode
#   chronic:       codes of such a group that take years to come about, and so are no complication
hypertension:
  label: Hypertension
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: I10 I11 I12 I13 I15 I1A
    snomed: 38341003 59621000 1201005 10725009 31992008 38481006

diabetes:
  label: Diabetes
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: E08 E09 E10 E11 E12 E13 E14
    snomed:
      73211009 44054006 46635009 237599002 8801005 427089005 127013003 368581000119106
      90781000119102 157141000119108 1551000119108 1501000119109 97331000119101 60951000119105
      422034002 4855003 313436004 368051000119109 420279001 421326000 81531005

heart_disease:
  label: Chronic heart disease
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10:
      I05 I06 I07 I08 I09 I11 I13 I20 I21 I22 I23 I24 I25 I34 I35 I36 I37 I42 I43 I48 I50 Q20 Q21
      Q22 Q23 Q24 Z95.1 Z95.2 Z95.5 I51.9
    snomed:
      56265001 128238001 413838009 194828000 42343007 48447003 85898001 698247007 368009 13213009
      53741008 414545008 84114007 88805009 49436004 60573004 60234000 48724000 79619009 49601007
      446221000 703272007 282825002 233819005
    chronic:
      icd10: I25.1 I48.2 I50.22 I50.23 I50.32 I50.33 I50.42 I50.43
      snomed: 441481004 441530006 426749004 440028005 443502000
    lasting:
      icd10: I21 I22 I25.2 Z95.1 Z95.2 Z95.5
      snomed: 22298006 57054005 401303003 401314000 399211009 399261000
    complication: true

lung_disease:
  label: Chronic lung disease other than asthma
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: J67 J84 J96.1
    snomed: 413839001 51615001 233703007 39871006 19829001 17097001
    chronic:
      icd10: J41 J42 J43 J44 J47 J60 J61 J62 J63 J64 J65 J66 E84
      snomed:
        13645005 63480004 12295008 700250006 87433001 185086009 190905008 313296004 313297008
        313299006 195951007
    complication: true

asthma:
  label: Asthma
  group: disease
  kind: flag
  chart:
    icd10: J45 J46
    snomed: 195967001 233678006

kidney_disease:
  label: Chronic kidney disease
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: N19 N05 Z49 Z99.2
    snomed: 105502003 90708001
    chronic:
      icd10: N18 N03 I12 I13 Z94.0
      snomed:
        709044004 723190009 431855005 431856006 433144002 700378005 700379002 127013003 431857002
        46177005 433146000 714152005 90688005 236425005
    complication: true

severe_kidney_disease:
  label: Severe chronic kidney disease
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: Z49 Z99.2
    snomed: 105502003
    chronic:
      icd10: N18.4 N18.5 N18.6
      snomed: 431857002 46177005 433146000 714152005
    complication: true

dialysis:
  label: Dialysis
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: N18.6 Z49 Z99.2
    snomed: 105502003 714152005
    complication: true

liver_disease:
  label: Chronic liver disease
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: K71.3 K71.4 K71.5 K71.6 K71.7 K75.4 K75.81 K76.0 K76.6 K76.7 I85
    snomed: 235856003 197321007 197315008 442685003 408335007 708248004
    chronic:
      icd10: B18 K70 K72.1 K73 K74 Z94.4
      snomed: 328383001 10295004 19943007 420054005 128302006 61977001
    complication: true

dementia:
  label: Dementia
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: F00 F01 F02 F03 G30 G31.0 G31.1
    snomed: 52448006 429998004 56267009 230270009 26929004 230265002 15662003 312991009

stroke:  # a transient ischaemic attack alone does not count
  label: Previous stroke
  group: disease
  kind: flag
  direction: higher
  chart:
    snomed: 62914000
    lasting:
      icd10: I63 I60 I61 I64 I69 Z86.73
      snomed: 230690007 422504002 275526006 440140008 429993008 432504007
    complication: true

neurological_disease:
  label: Chronic neurological disease
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: G10 G11 G12 G20 G35 G40 G70 G71 G80 G81 G82
    snomed: 128283000 49049000 24700007 84757009 128613002 128188000 118940003 50582007
    complication: true

cancer:
  label: Cancer
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: C
    snomed:
      363346000 363358000 118600007 92814006 128462008 254837009 254637007 254632001 424132000
      425048006 422968005 423121009 67811000119102 363406005 93761005 109838007 94260004 399068003
      94503003 93143009 91861009 109989006 254626006 94225005 363418001 363443007 399326009
      363349007 93655004 118601006
    not_icd10: C44

obesity:
  label: Obesity
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: E66 Z68.3 Z68.4
    snomed: 414916001 414915002 238136002 190966007 162864005 408512008
    not_icd10: E66.3

immunosuppression:
  label: Immunosuppression
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: D80 D81 D82 D83 D84 Z79.52 Z79.6
    snomed: 234532001 38013005 370388006 36138009 86553008
    lasting:
      icd10: Z94.0 Z94.1 Z94.2 Z94.3 Z94.4 Z94.8
      snomed: 161663000 161665007 152621000119105 153351000119102

hiv:
  label: HIV
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: B20 B21 B22 B23 B24 Z21
    snomed: 86406008 62479008 165816005

connective_tissue_disease:
  label: Connective tissue disease
  group: disease
  kind: flag
  direction: higher
  chart:
    icd10: M05 M06 M31.5 M32 M33 M34 M35.1 M35.3
    snomed: 105969002 55464009 89155008 396230008 65323003 69896004 200936003

blood_disease:  # not acute blood loss (D62) or disseminated coagulation (D65)
  label: Blood disease
  group: disease
  kind: flag
  chart:
    icd10: D50 D51 D52 D53 D55 D56 D57 D58 D59 D60 D61 D63 D64 D66 D67 D68 D69
    snomed: 127040003 65959000 306058006 90935002 109995007 302215000 271737000
    complication: true

thyroid_disease:
  label: Thyroid disease
  group: disease
  kind: flag
  chart:
    icd10: E00 E01 E02 E03 E04 E05 E06 E07 E89.0
    snomed: 40930008 34486009 21983002 83664006

prostate_disease:
  label: Benign prostate disease
  group: disease
  kind: flag
  chart:
    icd10: N40 N41 N42
    snomed: 266569009

orthopedic_disease:
  label: Bone or joint disease
  group: disease
  kind: flag
  chart:
    icd10: M15 M16 M17 M18 M19 M47 M48 M80 M81
    snomed: 396275006 239873007 239872002 201834006 64859006 443165006

gastrointestinal_disease:
  label: Gastrointestinal disease
  group: disease
  kind: flag
  chart:
    icd10: K21 K25 K26 K27 K28 K50 K51 K86.0 K86.1
    snomed: 24526004 51868009 235494005 34000006 64766004 235595009 13200003
    complication: true
