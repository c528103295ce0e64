"""What the notes and the laboratory say about the episode."""

TITLES = ["Hyperkalemia", "Hyperkalemia on CKD", "Elevated potassium", "Electrolyte derangement"]
EPISODE = [
    "[Labs|Chemistries] early in the stay [showed|returned with] an elevated K, [attributed to|felt to reflect] "
    "[reduced renal clearance|CKD and acute illness|poor renal excretion]. It had [normalized|settled] by discharge.",
    "Course was complicated by [hyperkalemia|a high potassium], [likely|most likely] from [CKD|renal insufficiency] and "
    "acute illness. {He} was [placed on|changed to] a low-potassium diet[ and kept on telemetry|].",
    "K was [found to be|noted to be] high on ___, [iso|in the setting of] CKD and acute illness. It was "
    "[managed medically|followed with serial chemistries], and had [come down|settled] by discharge.",
]
RECURRED = [
    "It [recurred|rose again] [several|a few] days later, to a higher level, and [responded to|came down with] insulin.",
    "A second, more marked [rise|episode] followed later in the stay, and was [treated|temporized] with insulin.",
]
FOLLOW_UP = [
    "[Repeat|Recheck] [BMP|chemistries] in one week; [obtain|get] an [ECG|EKG] if K is elevated again.",
    "Please [check|follow] potassium at the first visit, given hyperkalemia this admission.",
]
ONE_TUBE_HEMOLYZED = "[The lab|Chemistry] [flagged|reported] hemolysis [in|on] [some|not all, but some,] of that day's [tubes|specimens]."
MOVED_TO_ICU = "{He} [went|was moved] to the ICU [later that day|some hours later] for [closer|cardiac] monitoring."
TRIMETHOPRIM = "[Bactrim|TMP-SMX], [added|started] [on admission|early on] for MRSA coverage, was [thought|felt] to have [contributed little|played at most a small part]."

_ECG = "[ECG|EKG|12-lead ECG|bedside EKG]"
_THEN = "[with the high K|when the K came back high|for the elevated potassium|at the time of the high K]"
_TRACING = f"[The|A stat|{{His}}] {_ECG} [done|obtained|taken|run] {_THEN}"
_LEADS = "[in V2-V4|across the precordium|in the anterior leads|from V2 to V5]"
_TALL = "[tall, narrow|tall, pointed|steep, tented|tall and symmetric] T waves"
_NO_SYMPTOMS = "[{he} felt nothing|{he} slept through it|telemetry raised no alarm|{he} had no palpitations]"
ECG_CHANGES = f"{_TRACING} [had|showed] no [ST shift|ectopy|AV block], [with|only] <<ecg=changes: {_TALL}>> {_LEADS} [that were new|not seen on arrival], and {_NO_SYMPTOMS}."
ECG_NORMAL = f"{_TRACING} [had|showed] [a few PACs|rare PVCs|sinus arrhythmia], [with|but] <<ecg=normal: no {_TALL}>> {_LEADS} [or elsewhere|and a narrow QRS], and {_NO_SYMPTOMS}."
ECG_BLAND = f"{_TRACING} <<ecg=normal: [looked like {{his}} baseline|was read by the team as unremarkable]>>."
ECG_LAST_YEAR = "[Hyperkalemia|High K] <<ecg=past: with [peaked|tented] T waves>> [two years ago|last year] [at an outside hospital|(OSH)]"
ECG_IN_AN_OLD_STAY = (
    f"{_TRACING} showed <<ecg=past: [peaked|tented] T waves>>, and {{he}} was given calcium and insulin."
)
ECG_DOUBTFUL = (
    f"{_TRACING} had <<qrs_only: a QRS of [132|136|138|144] ms>> and was otherwise [normal|unremarkable];"
    " <<ecg=equivocal: [the resident|the night team|renal] [put this down to|blamed] the potassium>>,"
    " <<ecg=equivocal: [the attending|cardiology] [suspected|favored] old conduction disease>>, and"
    " <<ecg=equivocal: [no other tracing|no second tracing] was [to hand|found|obtained]>>."
)
ECG_DISPUTED = (
    f"[On over-read|On formal review|On a second look] of the {_ECG} [done|taken] {_THEN},"
    f" <<ecg=equivocal: [one cardiologist|Dr. ___] [called|considered] the T waves peaked>> {_LEADS}, while"
    " <<ecg=equivocal: [a colleague|the second reader] [saw only|took them for] [early repolarization|a normal variant]>>,"
    " and <<ecg=equivocal: [both opinions were filed|each held to that view]>>. This [replaces|supersedes] the reading in the summary."
)
_CARRIES = "{He} [carries|keeps|brought in] a [wallet card|folded note|letter] from {his} [PCP|internist|old clinic]"
_BLOCK = "complete right-sided conduction delay ([rSR'|RSR'] in V1, slurred S in [V6|I and V6], [136|140|144] ms)"
_YEARS = "[found|picked up|first seen] [years ago|at a work physical|before a colonoscopy]"
OWN_BLOCK = f"{_CARRIES} [about|describing|that mentions] <<block=own: {{his}} [longstanding|fixed|chronic] {_BLOCK}>>, {_YEARS}."
RELATIVES_BLOCK = f"{_CARRIES} [about|describing|that mentions] <<block=relative: {{his}} [brother's|sister's|twin's] {_BLOCK}>>, {_YEARS}."

REASON = (
    "[With|Given|In view of] [nausea and visual halos|yellow-tinged vision and nausea|new anorexia and blurred vision] on"
    " [digoxin|dig], [toxicology|the attending|the renal fellow] <<reason=calcium: [feared|suspected] toxicity>> and"
    " <<reason=calcium: [advised against|chose to go without|vetoed] [IV Ca|the gluconate|IV calcium]>> [for the high K|when the K rose]."
)
DIETITIAN = "[Nutrition|The dietitian] [met with|visited] {him} and {his} [daughter|son|niece] about salt substitutes."
_COPIED = (
    "[Correction|On review before signing off|After a query from coding]: under the potassium problem, {mark}the [sentence|remark|line]"
    " [on|about] {topic} [was pulled in|was carried over|came across]{end} from [an older|a previous] summary, and"
    " {mark}[does not describe|has no bearing on] this [stay|admission]{end}. [The rest stands|No other change]."
)
REASON_WITHDRAWN = _COPIED.format(mark="<<reason_withdrawn: ", topic="[drug|glycoside] toxicity", end=">>")
DIETITIAN_WITHDRAWN = _COPIED.format(mark="", topic="[salt substitutes|diet teaching]", end="")

FIRST_ECHO = "[Echo|TTE] at diagnosis of cardiomyopathy: <<first_lvef: [LVEF|EF] [20|25]%>>"


def echo(percent: float) -> str:
    """Return a sentence that gives an ejection fraction by its usual name."""
    return (
        "{He} [saw|had seen|was seen by] {his} [cardiologist|heart doctor|outside cardiology group] [last week|two weeks ago|"
        "earlier this month], [when|and] [an office echo|a surveillance TTE|a routine echocardiogram] [put|gave|measured]"
        f" <<lvef={percent:g}: the [EF|LVEF|ejection fraction] [at|as] {percent:g}%>>[, with no valve disease| and no effusion|]."
    )


def biplane(percent: float) -> str:
    """Return a sentence that gives an ejection fraction by the method that measured it."""
    return (
        "{He} [saw|had seen|was seen by] {his} [heart doctor|heart specialist] [last week|two weeks ago|earlier this month],"
        " [when|and] [an office|a surveillance|a routine] ultrasound of the heart [gave|showed|yielded]"
        f" <<lvef={percent:g}: LV systolic function of {percent:g} percent by [Simpson's biplane|biplane Simpson's]>>[, with no valve disease| and no effusion|]."
    )


HEMOLYZED = ("HEMOLYSIS FALSELY ELEVATES K.", "Moderately hemolyzed specimen.", "Hemolysis falsely elevates this test.")
NOT_HEMOLYZED = ("VERIFIED.  NOT HEMOLYZED.", "Specimen not hemolyzed.", "VERIFIED.  NO HEMOLYSIS PRESENT.")
