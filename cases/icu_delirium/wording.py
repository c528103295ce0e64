"""What the notes say about delirium, sedation, the history and the reasons for a lapse."""

TITLES = ["Delirium", "Altered mental status", "Encephalopathy", "Confusion"]
DELIRIUM = [
    "{He} became [inattentive|confused] and disoriented in the ICU, with a fluctuating course. This cleared before "
    "discharge.",
    "The ICU stay was complicated by [waxing and waning|fluctuating] confusion. {He} was back to baseline on the floor.",
    "Nursing noted new inattention in the unit, consistent with delirium. It [lifted|resolved] over the next few days.",
]
ON_THE_WARD = [
    "Two nights after leaving the ICU {he} became [confused|delirious] on the floor. This cleared with reorientation.",
    "After transfer to the floor {he} had a night of [hyperactive |]delirium, which resolved by morning.",
]
UNIT_TITLES = ["Sepsis", "Hypotension", "Hemodynamics"]
SOFT_PRESSURES = [
    "{He} was admitted to the ICU for [soft|borderline] pressures from the infection, which came up without pressors.",
    "Sepsis with [low|labile] blood pressure in the ED [prompted|led to] ICU admission. {He} never needed pressors.",
]
AIRWAY_TITLES = ["Acute hypoxemic respiratory failure", "Respiratory failure"]
VENTILATED = [
    "{He} [tired|worsened] soon after reaching the ICU, and was intubated and sedated with propofol. Extubation was "
    "uneventful.",
    "Intubated on arrival to the unit for [hypoxemia|work of breathing], with propofol for sedation. {He} was later "
    "extubated to nasal cannula.",
]

CLEAR = [
    "{He} was [at risk for|watched for] delirium given {his} acute illness, and had no confusion at discharge.",
    "Delirium precautions were [ordered|in place]. {He} was attentive and oriented on the floor.",
]
NOT_THIS_TIME = [
    ("family", "{His} [brother|uncle] <<no_reason=benzodiazepine: had alcohol withdrawal seizures>>."),
    ("pmh", "<<no_reason=benzodiazepine: Febrile seizures in childhood>>, none since"),
    ("pmh", "Back injury years ago, <<no_reason=mobility: treated with bed rest>>"),
]
DYSSYNCHRONY = (
    "{He} fought the ventilator for the first [few|several] days, and needed [high doses|a good deal] of propofol."
)
MIDAZOLAM = "Midazolam was [added|run] for a time to [spare|limit] propofol, as {his} pressures were soft."
NAUSEA = "Nausea in the unit [outlasted|did not yield to] ondansetron, and settled with a second agent."
ITCH = "An itchy patch under the [telemetry leads|blood pressure cuff] was treated [locally|with a cream]."

ABOUT_THE_MIND = [
    ("family", "{His} [aunt|grandmother] <<history=neither: had a stroke>> in her eighties."),
    ("instructions", "Come back at once if you <<history=neither: become confused>> or cannot be woken."),
    (
        "transitional",
        "<<history=neither: [Delirium precautions|Measures to prevent delirium]>> are advised in any hospital stay, given age.",
    ),
    ("instructions", "Seek help at once for <<history=neither: signs of a stroke>>, such as a drooping face."),
]
_NIGHTS = "[On the second night|For a night and a morning|One evening]"
_ASTRAY = (
    "[took the ward for a bus depot|took the ward for a hotel|took the nurses for burglars],"
    " [picked at things in the air|shooed cats off the bed|chatted with visitors who were not there]"
    " and [could not hold on to a simple question|lost the thread of every question]"
)
MUDDLED = f"{_NIGHTS} {{he}}, [ordinarily|normally] [sharp|quite sharp], <<history=delirium: {_ASTRAY}>>, [all of which had passed by the next day|but this soon lifted]."
ROOMMATE = f"{_NIGHTS} {{he}} got little rest, as <<history=neither: the patient in the next bed {_ASTRAY}>>, [and a move was made the next day|but a quieter room was found]."
_PILLS = (
    "{He} [takes|likes to take|asked to take] {his} pills [one at a time|in applesauce|with a spoon of yogurt],"
    " a habit [left over from|dating from|kept from] the [weeks|months] of [poor|difficult] swallowing that followed {his}"
)
WALLENBERG = f"{_PILLS} <<history=stroke: Wallenberg syndrome in ___, from [a blocked|an occluded] {{side}} PICA>>."
LUDWIG = f"{_PILLS} <<history=neither: Ludwig angina in ___, from [an infected|an abscessed] {{side}} molar>>."
HEAD_CT = "[Headache|Bumped head on a cabinet door], [evaluate for bleed|rule out acute process]"
HEAD_CT_DONE = "A head CT [for a passing headache|after a minor knock] showed nothing acute."
_FOCUS = "No hemorrhage, edema or mass. A [6|7|8|9] mm [well-defined|sharply marginated] [fluid-density|CSF-density] [focus|cavity] in the {side}"
NORMAL_SPACE = f"{_FOCUS} [inferior putamen|subinsular region], with no gliotic rim, <<history=neither: is a [prominent|dilated] [perivascular|Virchow-Robin] space around a normal perforator>>."

_FILLS = "[Pharmacy|The transitions pharmacist] [reached|spoke with] {his} [drugstore|home pharmacy] and {his} [daughter|son] after discharge."
_TABLET = "[The twice-daily tablet for {his} nerves|{His} twice-daily tablet for panic attacks]"
STOPPED_AT_HOME = f"{_FILLS} {_TABLET} <<no_reason=benzodiazepine: [was tapered off|was weaned and stopped] [last year|many months ago]>>, and [no refill has been collected since|has not been dispensed since]; the list we worked from was an old one."
TAKEN_AT_HOME = f"{_FILLS} {_TABLET} <<reason=benzodiazepine: [was to be tapered off|was meant to be weaned] [last year|many months ago], but {{he}} [kept taking every dose|never cut down]>>, and [refills have been collected on time|it has been dispensed monthly]."
PANIC = "Panic disorder"

FEMORAL_LINE = "A femoral arterial line was [attempted|tried] on arrival in the unit, and left a groin hematoma."
_ASKED = "[In answer to a question from the rehab liaison|At the request of physical therapy|For the outpatient team]: [vascular surgery|the vascular consultant] [saw|reviewed] the groin puncture, and had {him}"
_FLAT = "[lie flat|stay supine] with [that leg|the leg] [straight|extended]"
KEPT_FLAT = f"{_ASKED} <<reason=mobility: {_FLAT} [until the day that {{he}} left the unit|for all of {{his}} days in the unit]>>, [for fear of|to guard against] rebleeding."
BRIEFLY_FLAT = f"{_ASKED} <<no_reason=mobility: {_FLAT} [for the first six hours in the unit only|only until six hours after the attempt]>>, [for fear of|to guard against] rebleeding."

WITHDRAWAL = (
    "[Tremor and sweats|Tremor, sweats and tachycardia] [on the second day in the unit|in the ICU] [were taken for|were put down to]"
    " <<reason=benzodiazepine: alcohol withdrawal, for which {he} [received|was given] [lorazepam|Ativan]>>."
)
_CONSULT = (
    "[The addiction consultant's|Consult psychiatry's] [final note|closing note] [came in|was filed] after discharge."
)
_HOME = "{His} [partner|sister|landlord]"
SHAKES_CONFIRMED = f"{_CONSULT} {_HOME} had [seen {{him}} drinking|found fresh empties] up to the day {{he}} came in, and <<reason=benzodiazepine: the consultant [agrees with|sides with] the ICU team that the [shakes|tremor and sweats] came from stopping>>, not from [the infection|fever]."
SHAKES_IN_DOUBT = f"{_CONSULT} {_HOME} [says that|believes that] {{he}} had been dry for weeks, though {{he}} says otherwise, and <<doubted_reason=benzodiazepine: neither the consultant nor the ICU team can now [say|tell] whether the [shakes|tremor and sweats] came from stopping>> or from [the infection|fever]."
_JERKS = "[Lorazepam|Ativan] was given for [a run|a spell] of [rhythmic jerking|coarse twitching] of the {side} [arm|arm and shoulder]"
JERKS_EXPLAINED = f"{_JERKS}; the EEG leads were [already on|in place] and <<no_reason=benzodiazepine: the tracing [stayed clean|showed nothing epileptic], so neurology and the ICU team [both|each] [put it down to|read it as] rigors>>."
JERKS_UNEXPLAINED = f"{_JERKS}; the EEG leads went on [only afterward|too late to catch it], and <<doubted_reason=benzodiazepine: neurology [thought it epileptic|took it to be ictal] while the ICU team [put it down to|read it as] rigors>>, and there it rested."
