"""What the notes, the reports and the laboratory say about embolism."""

_PE = "[PE|pulmonary embolism]"
_TEAM = "[the admitting team|the night team|the ED attending|the admitting resident|the medicine attending]"
_WHEN = "[on admission|at first assessment|on arrival|before any testing|at the outset]"

BOILERPLATE = (
    "In ambulatory patients with low pretest probability (Wells criteria), a result under 500 ng/mL argues against VTE.",
    "Interpret with a clinical score such as Wells. For use when pretest probability is low or intermediate.",
)
OTHER_SCORES = [
    "<<other_score: HEART score placed {him} at [low|intermediate] risk>> for a cardiac event.",
    "<<other_score: Suspicion for [ACS|dissection] was low>>.",
    "<<other_score: The pretest probability of obstructive coronary disease was thought [low|intermediate]>>.",
]
RELATIVES = (
    "[An aunt|A cousin|A niece] <<clot=relative: had a [pulmonary embolism|DVT]>> after [hip surgery|childbirth]."
)
IMMOBILE = [
    "{He} had spent most of [the previous week|the last five days] in bed with a strained back.",
    "For [four|five] days beforehand {he} hardly left {his} bed because of a [cold|sore knee].",
]
BREATHLESS = "[Deep breaths make it worse|It catches when {he} breathes in], and {he} has been [winded on the stairs|short of breath]."

LISTED = [
    f"The differential on admission <<pe=listed: included ACS, {_PE}, pericarditis>>, reflux and chest wall pain.",
    f"ED sign-out <<pe=listed: listed angina, dissection, {_PE}>> and esophageal spasm among the causes of such pain.",
]
_GROUND = (
    "[given|in view of] [a normal pulse and saturation|normal vital signs|the absence of dyspnea or tachycardia] and"
    " [pain reproduced by palpation|a tender costochondral joint|pain only on twisting]"
)
_DOUBTED = "[was thought unlikely|was doubted|was not pursued|seemed improbable]"
SET_ASIDE = f"[PE|Pulmonary embolism|A clot in the lung] {_DOUBTED} <<pe=set_aside: {_GROUND}>>."
OTHER_SET_ASIDE = f"[Pericarditis|Dissection|Angina] {_DOUBTED} {_GROUND}."


def _rating(category: str, words: str, score: str) -> list[str]:
    return [
        f"{{His}} <<rating={category}: [likelihood|probability|chance] of {_PE} was [put at|judged|rated|thought] {words}>> by {_TEAM} {_WHEN}.",
        f"[Per|According to|For] {_TEAM}, <<rating={category}: [suspicion|concern|clinical suspicion] for {_PE} was {words}>> {_WHEN}.",
        wells(score),
    ]


def wells(score: str) -> str:
    return f"[The|{{His}}] <<wells={score}: Wells score[ for PE|] [was|came to|totaled] {score}>> {_WHEN}, [per|as reckoned by|according to] {_TEAM}."


PROBABILITY = {
    "low": _rating("low", "low", "0"),
    "intermediate": _rating("intermediate", "[moderate|intermediate]", "3"),
    "high": _rating("high", "high", "0")[:2],
}
UNRATED = f"The question of {_PE} was [raised|brought up] by {_TEAM} {_WHEN}."
_ON_REVIEW = (
    "[On reviewing the chart for signature|In answer to a documentation query|On rereading the hospital course]:"
)
_STRAY = (
    "[was pasted in from another patient's note|belongs to a different patient|came from another patient's sign-out]"
)
SCORE_WITHDRAWN = f"{_ON_REVIEW} <<rating=withdrawn: the Wells figure [given there|in the summary] {_STRAY}>>, and [should be struck|is to be disregarded]."
OTHER_WITHDRAWN = f"{_ON_REVIEW} the <<other_score: remark on cardiac and aortic risk>> [given there|in the summary] {_STRAY}, and [should be struck|is to be disregarded]."

DIMER_READ = (
    "[A|The] <<requested=d_dimer: D-dimer [sent|drawn|checked|obtained] [early in the stay|on the first day|as part of the workup]>>"
    " was [read as|taken as|felt to be|considered] [normal for {his} age|negative|reassuring|unremarkable], [and we looked no further for clot|"
    "so no chest CT was done|and imaging was limited to the film]."
)
DIMER_RAISED = "<<requested=d_dimer: D-dimer [came back|was] [elevated|well above the limit]>>."
NEVER_REFUSED = [
    "{He} has no contrast allergy and <<reason=denied: raised no objection to any test>>.",
    "{He} <<reason=denied: had declined a CTA at another hospital last year>>, but was agreeable to testing this time.",
]
ON_ENOXAPARIN = "{He} [was on|received] [enoxaparin|Lovenox] [while in house|during the stay]."

SCAN_INDICATIONS = [f"Chest pain. Evaluate for {_PE}.", "Chest pain, ? [PE|embolus]."]
_REST = (
    "[The thoracic aorta is intact|No acute aortic abnormality|Normal thoracic aorta|No dissection]."
    " [The lungs are clear|No pneumonia or effusion]."
)
_LEVEL = "[to|down to|through] the [segmental|subsegmental] [level|branches|arteries]"
IMPRESSIONS = {
    "negative": f"<<scan=negative: [No|No evidence of|Negative for|No CT evidence of] [acute |]pulmonary [embolism|embolus|emboli]>> {_LEVEL}[ in either lung| bilaterally| on either side|]. {_REST}",
    "positive": "<<scan=positive: [Acute|Acute occlusive|Acute nonocclusive] [pulmonary emboli|emboli|thromboemboli]>> [in|within|involving]"
    " [segmental|lobar and segmental|several segmental] [arteries|branches] of the {side} lower lobe[, without infarct|, with no infarct|]. No right heart strain.",
    "nondiagnostic": "[The study|This examination|The angiogram] is <<scan=nondiagnostic: [nondiagnostic|inadequate|not interpretable] for"
    f" [pulmonary embolism|emboli]>> beyond the main arteries, [owing to|because of] [bolus timing|poor opacification|breathing motion]. {_REST}",
}
ARTERIES = {
    "positive": "Filling defects are present in branches of the {side} lower lobe pulmonary artery.",
    "nondiagnostic": "Contrast is mostly in the aorta, and breathing blurs the lobar and segmental branches.",
}
CT_DONE = "{He} went on to <<requested=angiogram: [CTA|CT angiography] of the chest>>, which [was unrevealing|showed nothing acute]."
_OVERREAD = "[On attending review|On the final read|At the morning readout|On review of the thin sections], [breathing motion|a late bolus|streak artifact]"
SCAN_DOWNGRADED = (
    f"{_OVERREAD} [degrades|obscures] the lower lobes, and <<scan=nondiagnostic: the lobar and segmental [branches|arteries] there"
    " [cannot be assessed|are not evaluable|cannot be called clear]>>. The rest of the report stands."
)
SCAN_UPHELD = (
    f"{_OVERREAD} [degrades|obscures] the upper abdomen, but <<scan=negative: the lobar and segmental [branches|arteries]"
    " [are well seen and clear|are fully evaluable and patent]>>. The rest of the report stands."
)
LUNG_SCAN_REQUESTED = (
    "[As|Since] the CTA [was of poor quality|did not answer the question|was not usable], [a|an inpatient] <<requested=lung_scan: [V/Q scan|V/Q study|nuclear lung scan]"
    " was [requested|ordered|booked]>> [for the next day|for the morning|to spare {him} more contrast]."
)
_LATE_NOTE = "[Omitted from the summary above|To complete the hospital course|Left out in dictation]."
_REFUSED = "{he} [refused|would not agree to|declined] [it|the test], [understanding the risk|despite counseling|after two discussions]"
SCAN_REFUSED = (
    f"{_LATE_NOTE} The [V/Q|scintigram] was [canceled|dropped|abandoned] because <<reason=route: {_REFUSED}>>."
)
STRESS_TEST_REFUSED = (
    f"{_LATE_NOTE} <<reason=denied: The [treadmill|stress echo] was [canceled|dropped|abandoned]>> because {_REFUSED}."
)

EMBOLISM = (
    "[CTA|CT angiography|The chest CTA|CTPA] [then |][showed|found|revealed|demonstrated] <<scan=positive: [acute |][emboli|PE|pulmonary emboli]>> [in|to] the"
    " {side} [lower lobe|base], [which explained the pain|the likely cause of the pain|with a normal RV]."
)
TREATED = (
    "<<other_score: PESI class was low>>. {He} was [started on|treated with] weight-based enoxaparin twice daily, and stayed"
    " until [{his} pain allowed deep breaths|{he} could walk without desaturating] and apixaban was approved by {his} insurer."
)
TOLD = "A scan found a blood clot in your {side} lung. Take the blood thinner every day."

_LEG = "{He} [wears|still wears|puts on] a [stocking|support sock] on the {side} [for travel|on long drives|when {he} is on {his} feet]"
_AGO = "[years ago|in {his} forties|long ago|a decade back]"
_DUPLEX = f"{_LEG}, [a habit since|as {{he}} has since] that leg [swelled|became swollen and sore] {_AGO}, when [a duplex|a Doppler study]"
DEEP_CLOT = (
    f"{_DUPLEX} <<clot=deep: found the [femoral and popliteal|popliteal and posterior tibials] [plugged|filled] and noncompressible>>"
    " and {he} [spent|was] [three months|six months|half a year] on [Pradaxa|Xarelto|Coumadin]."
)
SUPERFICIAL_CLOT = (
    f"{_DUPLEX} <<clot=superficial: found only a [surface|superficial] varicosity [plugged|filled] and noncompressible>>"
    " and {he} [spent|was] [a week|ten days] on [warm compresses|Motrin|Aleve]."
)

DIVERTICULITIS = {
    "bowel": "Sigmoid diverticula, with wall thickening and adjacent fat stranding. No obstruction.",
    "peritoneum": "No free air or drainable collection.",
}
DIVERTICULITIS_IMPRESSION = "[Acute uncomplicated|Uncomplicated] sigmoid diverticulitis."
_AORTA = (
    "The aorta is normal in caliber. [Incidentally|At the lower edge of the study|On the lowest images], the {side}"
)
_SCARRED = "[is small and|is shrunken and] [contains|has] [calcified intraluminal bands|fibrous intraluminal strands], [the scars|the residue|sequelae] of [remote|old|long-past] occlusion (postphlebitic change)"
DEEP_SCAR = f"{_AORTA} <<clot=deep: common femoral vein {_SCARRED}>>."
SUPERFICIAL_SCAR = f"{_AORTA} <<clot=superficial: great saphenous vein {_SCARRED}>>."
_PELVIS = "No free air or drainable collection. [Multiple|Numerous|Several|Rows of]"
_IN_THE_GLAND = "[are seen in|lie within|are present in|project within] [the|a small|a normal-sized] [prostate|prostate gland][, with some streak artifact|, as expected|]."
SEEDS = f"{_PELVIS} <<cancer=treated: [permanent I-125 implants|implanted radioactive sources|permanent radiation implants]>> {_IN_THE_GLAND}"
CALCIFICATIONS = (
    f"{_PELVIS} <<cancer=benign: [coarse calcifications|punctate calcifications|small benign calculi]>> {_IN_THE_GLAND}"
)
