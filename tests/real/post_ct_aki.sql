-- policies/post-ct-aki.md, line by line. `scans(hadm_id, ran)` is given: CT reports, or the orders that stand in.
WITH stay AS (
  SELECT a.*, least(edregtime, admittime) AS arrival, gender, anchor_age + year(admittime) - anchor_year AS age,
    (SELECT min(ran) FROM scans s WHERE s.hadm_id = a.hadm_id) AS zero
  FROM admissions a JOIN patients USING (subject_id)
),
creatinine AS (
  SELECT subject_id, charttime, valuenum::DECIMAL(8, 3) AS level
  FROM labevents JOIN d_labitems USING (itemid)
  WHERE fluid = 'Blood' AND label IN ('Creatinine', 'Creatinine, Whole Blood') AND valuenum > 0
),
results AS (
  SELECT hadm_id,
    min(level) FILTER (charttime BETWEEN admittime - INTERVAL 365 DAY AND admittime - INTERVAL 90 DAY) AS lowest,
    max(level) FILTER (charttime BETWEEN admittime - INTERVAL 365 DAY AND admittime - INTERVAL 90 DAY) AS highest,
    arg_min(level, charttime) FILTER (charttime BETWEEN arrival AND zero + INTERVAL 6 HOUR) AS on_admission,
    max(level) FILTER (charttime > zero AND charttime <= zero + INTERVAL 48 HOUR) AS peak,
    count(DISTINCT charttime) FILTER (charttime > zero AND charttime <= zero + INTERVAL 48 HOUR) AS draws
  FROM stay LEFT JOIN creatinine USING (subject_id)
  GROUP BY hadm_id
),
-- Sentences about the patient's own present state, told apart as far as the synthetic summaries need.
said AS (
  SELECT hadm_id, sentence
  FROM (
    SELECT hadm_id, unnest(string_split_regex(
      regexp_replace(regexp_replace(text, '(?s)Family History:.*?Physical Exam:', ''), '\s+', ' ', 'g'), '\. '
    )) AS sentence
    FROM discharge_notes
  )
  WHERE NOT regexp_matches(sentence, '(?i)\b(no|not|never|denies|mother|father|brother|sister|may|if|future|planning)\b')
),
facts AS (
  SELECT hadm_id, zero, lowest, highest, peak, draws,
    coalesce(lowest, on_admission, CASE WHEN
      hadm_id IN (SELECT hadm_id FROM diagnoses_icd WHERE starts_with(icd_code, if(icd_version = 10, 'N18', '585')))
      OR hadm_id IN (SELECT hadm_id FROM said WHERE regexp_matches(sentence, '(?i)\bCKD\b|chronic kidney'))
      THEN round(pow(175 * pow(age, -0.203) * if(gender = 'F', 0.742, 1) / 75, 1 / 1.154), 2)::DECIMAL(8, 3)
    END) AS baseline,
    hadm_id IN (
      SELECT hadm_id FROM diagnoses_icd
      WHERE (icd_version, icd_code) IN ((10, 'N186'), (10, 'Z992'), (9, '5856'), (9, 'V4511'))
      UNION
      SELECT hadm_id FROM poe JOIN stay USING (hadm_id)
      WHERE (order_type = 'Hemodialysis' OR order_subtype = 'Dialysis') AND ordertime <= zero + INTERVAL 48 HOUR
      UNION
      SELECT hadm_id FROM procedureevents JOIN d_items USING (itemid) JOIN stay USING (hadm_id)
      WHERE label ILIKE '%dialysis%' AND label NOT ILIKE '%catheter%' AND starttime <= zero + INTERVAL 48 HOUR
      UNION
      SELECT hadm_id FROM said WHERE regexp_matches(sentence, '(?i)ESRD|end-stage renal|dialyzes|(maintenance|on) (hemodialysis|HD)')
    ) AS dialysis
  FROM stay JOIN results USING (hadm_id)
)
SELECT hadm_id, CASE
  WHEN zero IS NULL THEN 'lack_of_data'
  WHEN dialysis THEN 'medically_ambiguous'
  WHEN peak IS NULL OR baseline IS NULL THEN 'lack_of_data'
  WHEN peak - baseline >= 0.3 OR round(peak / baseline, 2) >= 1.5 THEN CASE
    WHEN round(highest / lowest, 2) >= 1.5 AND highest - lowest >= 0.5
      AND peak - highest < 0.3 AND round(peak / highest, 2) < 1.5 THEN 'medically_ambiguous'
    ELSE 'yes'
  END
  WHEN draws = 1 THEN 'lack_of_data'
  ELSE 'no'
END AS verdict
FROM facts
