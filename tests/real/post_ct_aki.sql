-- NEP-114 and NEP-020 with the standard settings. `scans(hadm_id, ran)` is given: CT reports, or the orders that stand in.
WITH stay AS (
  SELECT subject_id, hadm_id, (SELECT min(ran) FROM scans s WHERE s.hadm_id = a.hadm_id) AS zero FROM admissions a
),
encounters AS (
  SELECT subject_id, least(edregtime, admittime) AS opened, dischtime AS closed FROM admissions
  UNION ALL SELECT subject_id, intime, outtime FROM edstays
),
creatinine AS (
  SELECT subject_id, charttime, valuenum::DECIMAL(8, 3) AS level,
    hadm_id IS NULL AND NOT EXISTS (
      FROM encounters e WHERE e.subject_id = l.subject_id AND charttime BETWEEN opened AND closed
    ) AS in_clinic
  FROM labevents l JOIN d_labitems USING (itemid)
  WHERE fluid = 'Blood' AND label IN ('Creatinine', 'Creatinine, Whole Blood') AND valuenum > 0
    AND NOT regexp_matches(coalesce(comments, ''), '(?i)mislabel|(another|wrong) patient|(contaminated|diluted) (with|by)')
),
results AS (
  SELECT hadm_id, zero,
    arg_max(level, charttime) FILTER (charttime BETWEEN zero - INTERVAL 48 HOUR AND zero) AS in_hospital,
    coalesce(in_hospital, arg_max(level, charttime) FILTER (in_clinic AND charttime BETWEEN zero - INTERVAL 180 DAY AND zero))
      AS pre_scan,
    least(pre_scan, min(level) FILTER (charttime BETWEEN zero - INTERVAL 7 DAY AND zero)) AS low,
    arg_min(level, charttime) FILTER (charttime > zero AND charttime <= zero + INTERVAL 48 HOUR) AS first_after,
    max(level) FILTER (charttime > zero AND charttime <= zero + INTERVAL 48 HOUR) AS peak,
    count(level) FILTER (charttime BETWEEN zero + INTERVAL 24 HOUR AND zero + INTERVAL 48 HOUR) > 0 AS has_late_result
  FROM stay LEFT JOIN creatinine USING (subject_id)
  GROUP BY hadm_id, zero
),
on_dialysis AS (
  SELECT hadm_id FROM diagnoses_icd
  WHERE (icd_version, icd_code) IN ((10, 'N186'), (10, 'Z992'), (9, '5856'), (9, 'V4511'))
  UNION
  SELECT hadm_id FROM poe JOIN stay USING (hadm_id)
  WHERE (order_type = 'Hemodialysis' OR order_subtype = 'Dialysis') AND ordertime <= zero + INTERVAL 48 HOUR
  UNION
  SELECT hadm_id FROM procedureevents JOIN d_items USING (itemid) JOIN stay USING (hadm_id)
  WHERE label ILIKE '%dialysis%' AND label NOT ILIKE '%catheter%' AND starttime <= zero + INTERVAL 48 HOUR
)
SELECT hadm_id, CASE
  WHEN zero IS NULL THEN 'lack_of_data'
  WHEN hadm_id IN (FROM on_dialysis) THEN 'medically_ambiguous'
  WHEN peak IS NULL OR pre_scan IS NULL THEN 'lack_of_data'
  WHEN pre_scan - low >= 0.3 OR round(pre_scan / low, 2) >= 1.5
    THEN CASE WHEN peak - pre_scan >= 0.3 THEN 'medically_ambiguous' WHEN has_late_result THEN 'no' ELSE 'lack_of_data' END
  WHEN peak - pre_scan >= 0.3 OR (peak > pre_scan AND round(peak / low, 2) >= 1.5) THEN CASE
    WHEN in_hospital IS NULL AND (first_after - pre_scan >= 0.3 OR (first_after > pre_scan AND round(first_after / low, 2) >= 1.5))
      THEN 'lack_of_data'
    ELSE 'yes'
  END
  WHEN has_late_result THEN 'no'
  ELSE 'lack_of_data'
END AS verdict
FROM results
