"""What the reports and the summary say about the scan and the kidneys."""

from typing import Any

SCANS: dict[str, dict[str, Any]] = {
    "pneumonia": {
        "exam": "ct_chest",
        "indication": ["Pneumonia, evaluate for abscess or empyema", "Cough and fever, assess extent of consolidation"],
        "findings": {"lungs": "[Dense|Patchy] consolidation in the {side} lower lobe, without cavitation."},
        "impression": "{Side} lower lobe pneumonia. No [abscess or empyema|cavitation or drainable effusion].",
    },
    "pancreatitis": {
        "exam": "ct_abdomen",
        "indication": [
            "Pancreatitis, evaluate for necrosis",
            "Epigastric pain and raised lipase, assess for collection",
        ],
        "findings": {"pancreas": "The pancreas is edematous, with surrounding stranding. It enhances throughout."},
        "impression": "[Acute interstitial|Interstitial edematous] pancreatitis without necrosis or collection.",
    },
    "cellulitis": {
        "exam": "cta_chest",
        "indication": [
            "Pleuritic pain and limited mobility, evaluate for PE",
            "Leg swelling and chest pain, rule out PE",
        ],
    },
}
SECOND_SCAN = ["New pleuritic pain, evaluate for PE", "Chest [pain|discomfort] on inspiration, rule out PE"]
CHEST_PAIN = (
    "[An episode|A spell] of [pleuritic chest pain|chest pain on deep breathing] [raised the question of|prompted concern for]"
    " a PE, and [settled|passed] [on its own|without treatment]."
)
_AXIAL = "[Axial|Helical|Multidetector] [images|sections] [of|through] the abdomen and pelvis[ after IV contrast|, with contrast|]"
_REFORMATS = (
    "[Coronal and sagittal|Multiplanar] [reformats|reconstructions] [were reviewed|were generated|are provided]."
)
MADE_HERE = f"{_AXIAL}, [acquired|obtained] [in the department|on the main scanner] [on arrival from|after transport from] [the ward|the floor] on ___. {_REFORMATS}"
MADE_ELSEWHERE = (
    f"{_AXIAL}, <<not_a_scan: [acquired|obtained] at [___ Hospital|the referring facility|a freestanding center]>>"
    f" [before {{he}} came here|earlier in the day] and [uploaded|sent over|brought on disc] for [our review|interpretation]. {_REFORMATS}"
)
_LOOKED_AGAIN = (
    "[On review|During a routine check|In reconciling the worklist], [it emerged|the technologist found|we found] that"
)
REPORT_WITHDRAWN = (
    f"{_LOOKED_AGAIN} the images [read above|under this accession] <<not_a_scan: [belong to|are those of] [someone else|a different person]"
    " of [a similar|the same] name>>. [This patient never came down for the study|The study on this patient was never acquired],"
    " and [the team|Dr. ___] [has been told|was paged]."
)
REPORT_STANDS = (
    f"{_LOOKED_AGAIN} [someone else|a different person] of [a similar|the same] name was scanned that day."
    " [The wristband log|The scanner's log] [shows|confirms] that the images [read above|under this accession] are this patient's own."
)

TITLES = ["Renal", "Fluids and electrolytes", "Renal function", "FEN"]
ROUTINE = [
    "Medications were [dosed for|reviewed against] {his} renal function, and oral fluids were encouraged.",
    "Intake and output were [recorded|followed] by nursing[, and chemistries were trended|].",
]
CREATININE_ROSE = [
    "Course was [complicated by|notable for] [AKI|a bump in Cr], [contrast-associated vs. prerenal|cause uncertain]. [Given fluids|Managed supportively], and nephrotoxins were avoided.",
    "Creatinine [rose|drifted up] in house, [likely|perhaps] [2/2 poor PO intake|multifactorial]. {He} [stayed nonoliguric|kept making urine], and it [eased|came down] with hydration.",
]
AKI_IN_THE_PAST = [
    "Contrast nephropathy after a CT at an outside hospital [two|three] years ago, resolved",
    "[AKI|Acute kidney injury] following IV contrast (OSH, remote)",
]
KIDNEYS_IN_FAMILY = "[A cousin|An aunt|An uncle|A nephew] <<dialysis=relative: [is on hemodialysis|has ESRD]>>[ from diabetes| from reflux|]."
LABS_AFTER_DISCHARGE = "[Outpatient chemistries|A BMP] [arranged|booked] for [this week|the next few days], as {he} left soon after {his} CT."

DIALYSIS_IN_THE_LIST = (
    "[ATN|Renal failure] after sepsis, <<dialysis=ended: on [HD|hemodialysis] [MWF|TThSa]>>[ via tunneled line|]"
)
DIALYSIS_ENDED = (
    "[Of note, {his}|{His}] kidneys [recovered|came back] [well over a year ago|some time ago], and <<dialysis=ended: the"
    " [tunneled line|chest catheter] [was pulled|came out] for good>> [at that time|after {his} last session]."
)
_EXIT_SITE = "[The same|This|A gentler] [dressing|securement|approach] was [used|adopted|tried] [around|at] {his} [Tenckhoff|abdominal catheter] [exit site|site]"
EXCHANGES = (
    f"{_EXIT_SITE}, [which stayed clean|with no leak|without trouble] while {{he}} <<dialysis=current: [kept up|continued|ran]"
    " {his} [usual|home|own] [overnight|nightly] [cycler exchanges|exchanges on the cycler|cycler dwells]>>."
)
NO_EXCHANGES_YET = (
    f"{_EXIT_SITE}, [which stayed clean|with no leak|without trouble], [although|though] {{he}} <<dialysis=planned: [has yet to start|has not begun]"
    " [overnight|nightly] [cycler exchanges|exchanges on the cycler|cycler dwells]>>."
)
_WARY = "{He} [is wary of|avoids|steers clear of] [OTC|over-the-counter|drugstore] [painkillers|analgesics|pain pills]"
_KIN = "{his} [brother|sister|son|daughter]"
_FREED = f"the organ [that freed|that released] {_KIN} from [thrice-weekly HD|years of thrice-weekly HD|HD three times a week]"
DONATED = f"{_WARY}, [on advice given|as {{he}} was told to] [in ___|years ago|in {{his}} forties], when {{he}} <<kidneys=single: [proved a match and|was tested and] gave {_FREED}>>."
DID_NOT_DONATE = f"{_WARY}, [on advice given|as {{he}} was told to] [in ___|years ago|in {{his}} forties], when {{he}} <<kidneys=both: [proved no match|was tested and turned down], and [a cousin|a friend] gave {_FREED}>>."
