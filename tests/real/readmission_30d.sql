-- MED-120 and MED-121 on tables alone, with the standard settings and no notices.
-- `scans(hadm_id, ran)` is given: reports, or the orders that stand in.
-- The rule tells an acute diagnosis by its code. This goes by its title, with the policy's own words.
WITH stay AS (
  SELECT *, least(edregtime, admittime) AS arrival,
    lag(dischtime) OVER earlier AS last_left, lag(discharge_location) OVER earlier AS last_sent,
    admission_type LIKE '%OBSERVATION%' AND hadm_id NOT IN (SELECT hadm_id FROM drgcodes) AS observed
  FROM admissions
  WINDOW earlier AS (PARTITION BY subject_id ORDER BY admittime)
),
billed AS (
  SELECT hadm_id,
    bool_or(regexp_matches(icd_code, if(icd_version = 10,
      '^(30233G|30233Y|30243G|30243Y|0TY|0FY|02Y|0BY)', '^(410|556|505|3751|335)'))) AS transplant,
    bool_or(regexp_matches(icd_code, if(icd_version = 10,
      '^(021[0-3]|027[0-3]|(027|02Q|02R|02U)[FGHJ]|0FT4|0SR9|0SRB|0SRC|0SRD|0RG[0-9A]|0SG[0-3])',
      '^(361|0066|350|351|352|3596|3597|512|8151|8152|8154|810)'))) AS listed
  FROM procedures_icd
  GROUP BY hadm_id
),
principal AS (
  SELECT hadm_id,
    regexp_matches(icd_code, if(icd_version = 10, '^Z511', '^(V581|V57)')) AS maintenance,
    regexp_matches(icd_code, if(icd_version = 10, '^T8[0-8]', '^99[6-9]')) OR regexp_matches(
      regexp_replace(lower(long_title), 'without .*', ''),
      'acute|infect|sepsis|septic|pneumonia|infarction|failure|fibrillation|hemorrhage|obstruction|itis\b|fracture'
    ) AND long_title NOT ILIKE '%osteoarthritis%' AS acute
  FROM diagnoses_icd LEFT JOIN d_icd_diagnoses USING (icd_code, icd_version)
  WHERE seq_num = 1
),
classed AS (
  SELECT subject_id, hadm_id, arrival, admittime,
    CASE
      WHEN observed AND dischtime < arrival + INTERVAL 48 HOUR THEN 'observation'
      WHEN maintenance OR transplant THEN 'planned'
      WHEN NOT acute AND (listed OR listed IS NOT NULL AND admission_type IN ('ELECTIVE', 'SURGICAL SAME DAY ADMISSION'))
        THEN 'planned'
      WHEN admittime <= last_left + INTERVAL 6 HOUR AND (edregtime IS NULL OR edregtime < last_left) THEN 'doubtful'
      WHEN last_sent = 'ACUTE HOSPITAL' AND admission_location = 'TRANSFER FROM HOSPITAL' THEN 'doubtful'
      WHEN observed THEN 'doubtful'
      ELSE 'unplanned'
    END AS class
  FROM stay LEFT JOIN billed USING (hadm_id) LEFT JOIN principal USING (hadm_id)
),
contacts AS (
  SELECT subject_id, arrival AS at_time FROM stay
  UNION SELECT subject_id, intime FROM edstays
  UNION SELECT subject_id, charttime FROM labevents
    WHERE NOT regexp_matches(coalesce(comments, ''), '(?i)mislabel|(another|wrong) patient|(contaminated|diluted) (with|by)')
),
returns AS (
  SELECT a.hadm_id, list(class) AS classes
  FROM admissions a
  JOIN classed r ON r.subject_id = a.subject_id AND r.hadm_id <> a.hadm_id
    AND r.admittime >= a.dischtime AND r.arrival <= a.dischtime + INTERVAL 720 HOUR
  GROUP BY a.hadm_id
)
SELECT hadm_id, CASE
  WHEN hospital_expire_flag = 1 OR discharge_location = 'DIED' THEN 'lack_of_data'
  WHEN NOT EXISTS (FROM icustays i WHERE i.hadm_id = a.hadm_id AND intime < dischtime) THEN 'lack_of_data'
  WHEN NOT EXISTS (FROM scans s WHERE s.hadm_id = a.hadm_id AND ran <= dischtime) THEN 'lack_of_data'
  WHEN 'unplanned' IN classes THEN 'yes'
  WHEN 'doubtful' IN classes THEN 'medically_ambiguous'
  WHEN NOT EXISTS (
    FROM contacts c
    WHERE c.subject_id = a.subject_id AND at_time > dischtime + INTERVAL 30 DAY AND at_time <= dischtime + INTERVAL 395 DAY
  ) THEN 'lack_of_data'
  ELSE 'no'
END AS verdict
FROM admissions a LEFT JOIN returns USING (hadm_id)
