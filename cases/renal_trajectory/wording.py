"""What the notes say about the kidneys, and about muscle."""

ROUTINE = [
    "Chemistries were [followed|trended] and medications were dosed for {his} [clearance|renal function].",
    "Urine output was [adequate|good] throughout, and drugs that can harm the kidneys were avoided.",
    "[Pharmacy|The team] reviewed {his} medications for renal dosing. {He} was [asked|advised] to avoid NSAIDs.",
    "{He} [voided without difficulty|had no retention on bladder scan], and nephrotoxins were [avoided|kept to a minimum].",
]
AKI_TITLES = ["AKI", "Acute kidney injury", "Elevated creatinine"]
AKI = [
    "Creatinine was [up|elevated] on arrival, [likely|felt to be] prerenal from poor intake, and came down with fluids.",
    "Presented with AKI, with a bland sediment. Creatinine [downtrended|improved] with [hydration|supportive care].",
]
IN_THE_FAMILY = [
    "[A cousin|An aunt|An uncle] <<replacement=not_begun: [is on dialysis|had a kidney transplant]>>[ for diabetes| for reflux|].",
    "[A cousin|An aunt|An uncle] <<muscle=kept: had [cachexia|severe wasting]>> from [cancer|emphysema].",
]

CATHETER = [
    "Tenckhoff catheter placed ___, <<replacement=not_begun: not yet in use>>",
    "Abdominal catheter placed ___, <<replacement=not_begun: held in reserve>>",
]
_CALL = "[At|On] the [follow-up|post-discharge] [call|phone check], the home-therapy nurse [reported|told us] that {he}"
_CYCLER = "[nightly|overnight] [exchanges on the cycler|cycler dwells]"
EXCHANGES_BEGUN = f"{_CALL} [has finished|is through] training and <<replacement=begun: [is now doing|has gone on to] {_CYCLER}, [for good|with no end date]>>."
EXCHANGES_PUT_OFF = f"{_CALL} [has finished|is through] training but <<replacement=not_begun: [is holding off on|will not yet start] {_CYCLER}>>, as {{he}} feels well."

_SCAR = (
    "[Adhesive|Tape] was [also |]kept [off|away from] the [healing|recent|still pink] {side} flank [scar|wound], where"
)
_WHEN = "at [___ General|___ Memorial] [since {his} last stay with us|since {he} was last admitted here]"
KIDNEY_REMOVED = f"{_SCAR} <<kidney=removed: an RCC was [taken out|removed] [along with the whole organ|by radical resection of the entire organ]>> {_WHEN}."
KIDNEY_KEPT = f"{_SCAR} <<kidney=kept: an RCC was [frozen|ablated] [with the whole organ left in place|in place, sparing the organ]>> {_WHEN}."

_WARY = "{He} [dislikes|is uneasy about] [anything taped to|dressings near] {his} neck, [a legacy of|ever since] a [near-fatal|grave] [infection|case of sepsis] [in {his} thirties|decades ago], when"
ON_THE_MACHINE = f"{_WARY} <<temporary=had: a machine [filtered|cleaned] {{his}} blood through a line there for [two|three] weeks>> until {{he}} made urine again."
SPARED_THE_MACHINE = f"{_WARY} a line was put there for a machine to [filter|clean] {{his}} blood, <<temporary=spared: [which was never needed|but was never used]>> as {{he}} made urine again."

_LOW_SALT = "{He} [asked for|chose|requested] the low-[salt|protein] [menu|tray], [since|as] the specialist who follows {his} creatinine"
_FILTRATION = "{his} [long-standing|chronic] [loss of filtration|nephrosclerosis]"
PROGRESSED = f"{_LOW_SALT} <<progression=charted: [has found|has concluded|is clear] that {_FILTRATION} [keeps getting worse|worsens year on year]>>."
NOT_PROGRESSED = f"{_LOW_SALT} <<progression=denied: [credits|thanks] the diet for the fact that {_FILTRATION} [is not getting worse|is not advancing]>>."
LISTED_PROGRESSION = "[Nephrosclerosis|Hypertensive nephropathy] with <<progression=charted: [progressive|worsening] CKD>>[, per renal clinic| per Dr. ___]"
_LETTER = "Dr. ___ [has written|phoned] [about|regarding] the entry for {his} [nephropathy|renal disease] in the past history, and"
_STEP = "the [higher numbers|higher level] of [late|recent years]"
PROGRESSION_RETRACTED = f"{_LETTER} <<progression=retracted: [says that we misquoted the clinic|asks us to strike it as a misquotation]>>: {_STEP} came from one acute insult, and the disease itself is [quiet|not advancing]."
PROGRESSION_CONFIRMED = f"{_LETTER} [says that we quoted the clinic rightly|asks us to keep it as written]: {_STEP} cannot be laid to one acute insult, and <<progression=charted: the disease itself is [active and advancing|advancing]>>."

SCAN_INDICATION = ["Abdominal pain and vomiting, evaluate for obstruction", "Diarrhea and cramping, assess for colitis"]
_MUSCLES = "psoas, paraspinal and [gluteal|abdominal wall] [musculature|groups]"
MUSCLE_LOST = f"No [aggressive|suspicious] osseous lesion. The <<muscle=lost: {_MUSCLES} show [marked|severe|striking] [diffuse|generalized] [loss of bulk|atrophy]>>, [well beyond that expected for age|with fatty replacement]."
MUSCLE_KEPT = f"No [aggressive|suspicious] osseous lesion. The <<muscle=kept: {_MUSCLES} show no [loss of bulk|atrophy]>>, [although|while] the subcutaneous fat is [diffusely|markedly] thin."

CYSTATIN = "[Send-out|Reference lab] cystatin C, [drawn|sent] [for drug dosing|at pharmacy's request|with morning labs]: <<cystatin=LEVEL: LEVEL mg/L>>."
CYSTATIN_IN_PASSING = "[Pharmacy|The unit pharmacist] [checked|reviewed|went over] {his} doses against [this stay's|this admission's] <<cystatin=LEVEL: [CysC|cys-C] of LEVEL>> and [changed nothing|left them as they were]."
_SEND_OUT = (
    "The [reference|outside] lab [has faxed|has sent|phoned with] its final [CysC|cys-C] for this [stay|admission]"
)
CYSTATIN_FINAL = f"{_SEND_OUT}, <<cystatin=LEVEL: LEVEL mg/L>>, which [replaces|supersedes] [any earlier figure|anything reported before]."
CYSTATIN_LOST = "The [reference|outside] lab [has faxed|has sent|phoned with] word on the [CysC|cys-C] for this [stay|admission]: the tube [leaked|thawed] in transit, and was not run."
