"""What the notes say about the ventricle and its drugs. DRUG, NAME, LINE and NN are filled in by the chart."""

LINES = {
    "lisinopril": ("Lisinopril", 5, "DAILY"),
    "losartan": ("Losartan Potassium", 25, "DAILY"),
    "carvedilol": ("Carvedilol", 6.25, "BID"),
    "metoprolol_succinate": ("Metoprolol Succinate XL", 50, "DAILY"),
    "metoprolol_tartrate": ("Metoprolol Tartrate", 25, "BID"),
    "spironolactone": ("Spironolactone", 25, "DAILY"),
    "eplerenone": ("Eplerenone", 25, "DAILY"),
    "empagliflozin": ("Empagliflozin", 10, "DAILY"),
    "dapagliflozin": ("Dapagliflozin", 10, "DAILY"),
    "hydralazine": ("HydrALAZINE", 25, "TID"),
    "isosorbide_dinitrate": ("Isosorbide Dinitrate", 20, "TID"),
    "potassium_chloride": ("Potassium Chloride", 20, "DAILY"),
}

_VALVES = "[mild MR|trace MR|mild TR|mild to moderate MR|no significant valve disease]"
ECHO = [
    f"[TTE|Echocardiogram|Echo] [this admission|on hospital day 2|in house] [showed|demonstrated|gave] <<ef=NN: an LVEF of NN%>>, with {_VALVES}.",
    f"On [repeat|inpatient] [echo|TTE] [this stay|here] <<ef=NN: the ejection fraction was NN%>>[ by biplane|], with {_VALVES} and no [effusion|thrombus].",
]
ULTRASOUND = (
    "[Ultrasound|Sonography] of the heart [this admission|on hospital day 2|during this stay] <<ef=NN: put left-sided"
    f" [systolic|pump] function at NN percent by [Simpson's rule|the method of discs]>>, with {_VALVES}."
)
KNOWN_EF = [
    "[Known|Longstanding] LV dysfunction, <<ef_by_history=NN: LVEF NN%>> [by history|per {his} problem list].",
    "{He} carries <<ef_by_history=NN: an EF of NN%>> from prior records, and is followed by [cardiology|Dr. ___].",
]
LISTED_EF = "[Dilated|Nonischemic|Idiopathic] cardiomyopathy, <<ef_by_history=NN: [EF|LVEF] NN%>>"
GATED_INDICATION = "[Chest discomfort|Interscapular pain], ECG-gated study to [assess|evaluate] the aorta"
GATED_HEART = (
    "[Scattered|Mild] coronary calcification and no pericardial effusion. [On cine reconstructions|Across the gated phases|By"
    " volumetric analysis] the left ventricle [has no thrombus|shows no aneurysm|is of normal thickness], and"
    " <<ef=NN: [expels|empties] NN percent of its end-diastolic volume [with each beat|in systole]>>."
)
EF_CORRECTED = (
    "[The echo lab|Dr. ___ of the echo lab|Cardiology] [has|has now] [finalized|signed|over-read] the study from this stay. The"
    " [preliminary|fellow's] [figure|estimate] in the summary came from [foreshortened|off-axis] views, and"
    " <<ef=NN: [should read|is corrected to|is replaced by] NN%>> [on the contrast images|by biplane tracing|after retracing]."
)

REGIMEN = [
    "{His} cardiac medications were reviewed with [pharmacy|the heart failure service].",
    "{He} met the heart failure nurse for teaching, and doses will be [titrated|advanced] in clinic as tolerated.",
]
IN_THE_FAMILY = [
    "{His} [sister|aunt] had angioedema on [lisinopril|an ACE inhibitor].",
    "A [nephew|niece] has type 1 diabetes and has had ketoacidosis.",
]
STARTED = ["DRUG was [started|added] on hospital day 3.", "We [introduced|began] DRUG once {he} was decongested."]
DEFERRED = [
    "Starting DRUG is left to {his} outpatient cardiologist.",
    "[Consider|Would consider] adding DRUG at the first clinic visit.",
]
HELD = [
    "<<held_line=NAME: HELD- LINE>> This medication was held; do not restart until you see your cardiologist",
    "<<held_line=NAME: LINE (ON HOLD until your clinic visit)>>",
]

_CHECK = (
    "[On pharmacy's review of the paperwork|After a query from the visiting nurse|On checking the signed prescriptions]"
)
STRUCK = (
    f"{_CHECK}, <<struck=NAME: the line for DRUG [was carried onto the list in error|should not have been on the list]>>:"
    " it [was canceled before {he} left|was never prescribed for home], and {he} [is not taking it|has no supply]."
)
SALT_CORRECTED = (
    f"{_CHECK}, the metoprolol line [was carried over|was copied] from the ward order by mistake, and"
    " <<added=Metoprolol Succinate XL: {he} [in fact left on|actually went home on|was sent home with] Toprol XL 50 mg daily>>"
    " [in its place|instead]."
)
SALT_CONFIRMED = (
    f"{_CHECK}, the metoprolol line [matches the ward order|was compared with the ward order] and is correct."
    " {He} [may be changed to|could later move to] Toprol XL 50 mg daily [in clinic|at follow-up]."
)

_ACE = "[quinapril|fosinopril|trandolapril|benazepril]"
_ASKED = "[Asked about|In going over|When we reviewed] [older prescriptions|pills {he} no longer takes|past medicines]"
_VERDICT = (
    f"and {{his}} [internist|former cardiologist|doctor at the time] [told {{him}}|was certain] that {_ACE} had done it"
)
SWELLING_ON_THE_DRUG = (
    f"{_ASKED}, {{he}} [recalled|described] <<intolerance=ras_inhibitor: [an ambulance trip|a night in an ER] when"
    f" {{his}} mouth, cheeks and eyelids [blew up to twice their size|ballooned until {{he}} could hardly speak], {_VERDICT}>>."
)
COUGH_ON_THE_DRUG = (
    f"{_ASKED}, {{he}} [recalled|described] [a winter|a long spell] when"
    f" {{he}} [hacked all night and brought nothing up|had a dry tickle that kept {{him}} hacking], {_VERDICT}."
)
LISTED_ANGIOEDEMA = "<<intolerance_listed=ras_inhibitor: Angioedema [on|due to] [lisinopril|ACE inhibitor]>>"
_PAPERS = "[An immunologist|Our immunology consultant] [went through|obtained and read|reviewed] the papers from the night that {his} lips [puffed up|ballooned]"
_TOOTH = "[an infected molar|a rotten molar|an infected wisdom tooth]"
_FOUND = "[concluded|is satisfied|found] that"
_CLEARED = f"<<intolerance_denied=ras_inhibitor: {_FOUND} it was {_TOOTH} all along and that the pill [played no part|was innocent]>>"
_LISTED = "which our past history [attributes to|blames on] a RAAS blocker"
LABEL_DISPROVED = f"{_PAPERS}, {_LISTED}, and {_CLEARED}."
LABEL_CONFIRMED = f"{_PAPERS}, {_LISTED}, and <<intolerance=ras_inhibitor: {_FOUND} it was the pill all along and that {_TOOTH} [played no part|was a red herring]>>."
BLAMED_ON_A_TOOTH = f"{_PAPERS} while {{he}} was on {_ACE}, and {_CLEARED}."
_CARDIOLOGIST = "{His} cardiologist, [who saw {him} that night|who treated that episode|reached by phone about it]"
CARDIOLOGIST_BLAMES_THE_DRUG = f"{_CARDIOLOGIST}, <<intolerance=ras_inhibitor: [maintains|is sure|holds] that it was the [doing|work] of the pill>>."
CARDIOLOGIST_BLAMES_THE_TOOTH = f"{_CARDIOLOGIST}, <<intolerance_denied=ras_inhibitor: [maintains|is sure|holds] that it was the [doing|work] of the tooth>>."
ANGIOEDEMA = (
    "<<intolerance=ras_inhibitor: [{He} had|There is a clear history of] angioedema [of the tongue|of the lips|with stridor] on"
    " [lisinopril|enalapril|ramipril]>>, so [ACE inhibitors, ARBs and ARNI are avoided|{he} stays off the whole class]."
)
_SICK = "[{He} is anxious about missing meals|{He} checks {his} sugars closely when unwell|{He} came in early this time], [having once spent|after spending] [two|three|four] days in intensive care [on a trip|while abroad|out of state]"
KETOTIC = f"{_SICK} <<intolerance=sglt2_inhibitor: with a sugar near [500|450], a pH of [7.0|7.1], a bicarbonate of [6|8] and [large serum acetone|a BOHB of 9 mmol/L]>>."
NOT_KETOTIC = f"{_SICK} with a sugar near [800|900], a pH of [7.38|7.40], a bicarbonate of [23|25] and [no serum acetone|a BOHB of 0.2 mmol/L]."

_MRA = "[an MRA|spironolactone|an aldosterone antagonist]"
POTASSIUM = [
    f"<<reason=mra;potassium: [We are avoiding|{{He}} goes home without|We held off on] {_MRA} [because of|given|on account of] [hyperkalemia|a high potassium]>> [this admission|during this stay|seen here].",
    f"<<reason=mra;potassium: [Hyperkalemia|A high potassium] [this admission|during this stay|in house] [precludes|rules out|argues against] {_MRA}>> [for now|at present|at discharge].",
]
HEMOLYZED = ("HEMOLYSIS FALSELY ELEVATES K..", "Hemolysis falsely elevates this test.")
NOT_HEMOLYZED = ("VERIFIED.  NOT HEMOLYZED.", "Specimen not hemolyzed.")
KIDNEYS = (
    "<<reason=ras_inhibitor;kidney_function: <<reason=mra;kidney_function: [Nephrology advised against|We are avoiding|{He} goes home without]"
    f" [an ACE inhibitor or ARB|ACEi/ARB/ARNI] and {_MRA} [because of|given|on account of] {{his}} [poor|reduced|present] kidney function>>>>."
)
NO_VASODILATOR = [
    "<<no_substitute: Hydralazine with [a nitrate|isosorbide] is [not an option|not being used], as it [once|previously] [gave|caused] {him} [drug-induced lupus|a lupus-like rash|disabling headaches]>>.",
    "<<no_substitute: {He} was offered hydralazine and [isosorbide|a nitrate], and [declined|said no] after [disabling|severe|daily] headaches on them [before|last year]>>.",
]
SLOW_HEART = (
    "<<reason=beta_blocker;clinical: [EP|Electrophysiology|The arrhythmia service] [advised against|recommended against|would not give] [a|any] beta blocker,"
    " [reading|interpreting] the [overnight|nocturnal] pauses [on telemetry|on the monitor] as [Mobitz II|high-grade AV] block>>."
)
_STRIPS = "[The heart failure attending|{His} own cardiologist] [has seen|went over|reviewed] the [same strips|overnight tracings]"
STRIPS_ARE_BLOCK = f"{_STRIPS}, [calls them|reads them as] [true|real] conduction disease, and [wants|would like] {{him}} [kept off carvedilol|seen about a pacemaker]."
STRIPS_ARE_ARTIFACT = f"{_STRIPS}, <<no_bar=beta_blocker: [calls them|reads them as] [lead artifact|a loose electrode], and [wants|would like] {{him}} [on carvedilol|started on carvedilol]>>."
