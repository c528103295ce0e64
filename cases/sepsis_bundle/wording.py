"""What the notes and reports say about the first hours, and about the patient's heart and spleen."""

SOFT_PRESSURE = [
    "Pressures were [low|soft] on arrival, and {he} was given crystalloid.",
    "{He} was hypotensive at triage, [felt to be|likely] from vasodilation and poor intake.",
]
STEADY_PRESSURE = [
    "{He} looked dry on arrival, but {his} blood pressure held.",
    "{His} pressures were [adequate|acceptable] in the ED, and {he} was mentating well.",
]
TO_THE_ICU = "{He} [was admitted|went] to the MICU for [close monitoring|closer watching and resuscitation], [given|out of] concern for [evolving|worsening] sepsis."
PRESSOR = [
    "{He} [needed|required] norepinephrine in the MICU, which was weaned off within a day.",
    "Norepinephrine was [started|added] for low MAPs and came off [without difficulty|uneventfully].",
]
ARTERIAL_LINE = "A radial arterial line was [placed|put in] for [frequent gases|close monitoring and blood draws]."
LONG_AGO = [
    "Cellulitis, <<care_elsewhere=past: treated with IV antibiotics at an outside hospital>> [three|four] years ago",
    "Gastroenteritis <<care_elsewhere=past: needing IV fluids last year (OSH)>>",
]

_SENT_ON = "[fever and rigors|fever and weakness|chills and malaise], [came on|driven over|brought by family] from [___ Hospital|the ED at ___ Memorial|a community ED] [this morning|earlier today|a few hours ago]"
_DRUG = "[Rocephin|Zosyn|Levaquin|cefepime]"
_ASKED = "[Evaluate for|Assess for|Question] [infiltrate|consolidation|pneumonia]"
TREATED_ELSEWHERE = (
    f"{_SENT_ON}, <<care_elsewhere=given: where {_DRUG} [ran in|was infused|went in] before {{he}} left>>. {_ASKED}"
)
UNTREATED_ELSEWHERE = (
    f"{_SENT_ON}, <<care_elsewhere=not_given: where {{he}} left before {_DRUG} or anything else was started>>. {_ASKED}"
)
ED_COMPLAINTS = ("Weakness", "Back pain", "Nausea", "Dizziness")

_SCAR = (
    "[The|An] old [midline|abdominal|laparotomy] scar [dates from|goes back to|is from]"
    " a [bout|bad case] of [mono|mononucleosis] in {his} [teens|twenties|youth], when"
)
_SPLEEN = "{his} [swollen|enlarged] spleen [ruptured|burst|tore] [in a fall|during a ball game|after a minor bump]"
SPLEEN_LOST = f"{_SCAR} <<spleen=lost: {_SPLEEN} and [had to come out|was taken out|could not be saved]>>."
SPLEEN_KEPT = f"{_SCAR} <<spleen=kept: {_SPLEEN} and [was repaired and saved|was sutured and left in|was patched and preserved]>>."

_RECORDS = (
    "[Records|Papers|A letter] [that {he} brought|faxed|forwarded] from [{his} heart doctor|___ Heart Associates|an outside heart clinic]"
    " [described|reported|noted] [a heart ultrasound|an ultrasound of the heart] [last month|a few weeks ago|earlier this month]"
)
_FUNCTION = "[LV|global LV|left ventricular] systolic function"
_METHOD = "by [biplane Simpson's|Simpson's biplane|Simpson's method]"


def ejection_in_passing(percent: float) -> str:
    return (
        f"{_RECORDS}, with <<ejection_fraction={percent:g}: {_FUNCTION} [measured at|reduced to] {percent:g}% {_METHOD}>>"
        "; [{he} has yet to go back|follow-up there is planned|no change was made here]."
    )


def ejection_in_the_list(percent: float) -> str:
    return f"[Nonischemic|Dilated|Idiopathic] cardiomyopathy, <<listed_ejection_fraction: [LVEF|EF] {percent:g}%>>"


def ejection_measured_again(before: float, now: float) -> str:
    return (
        f"{_RECORDS}, with <<ejection_fraction={now:g}: {_FUNCTION} now {now:g}% {_METHOD}>>,"
        f" [against|compared with|versus] {before:g}% [at diagnosis|when first found|at the outset]."
    )


CREW_GAVE = (
    "[EMS|The ambulance crew] [found {him} hypotensive|recorded a low pressure] [at home|at the scene] and"
    " <<ambulance_fluid=1000: [ran in|gave|infused] [a liter|1 L|1000 mL] of [saline|NS|LR]>> [on the way in|en route|during transport]."
)


def run_sheet(volume: int) -> str:
    return (
        "The [run sheet|trip report|prehospital record] [has now been scanned|reached us after discharge|was obtained by medical records]."
        f" [It shows that|By the crew's own entry,|According to it,] <<ambulance_fluid={volume}: {volume} mL of the [bag|liter] [they hung|hung in the field]"
        " had [gone in|infused|run]>> when it was [taken down|disconnected|discarded] [at our door|on arrival|at handover]."
    )


_QUERY = "[In answer to|Per|Following] a [documentation|quality|coding] query, Dr. ___ [adds|recalls|clarifies] that"
_NO_MORE = "[nothing further was hung|no more was run in|the next bag was not started] after the first liter"
REASON = f"{_QUERY} {_NO_MORE} <<reason=fluids: because {{he}} [grew breathless and began to crackle|developed crackles and needed more oxygen|became orthopneic with new B-lines]>>."
NO_REASON = f"{_QUERY} {_NO_MORE} <<reason=none_accepted: because [the order was lost at change of shift|the order fell off in the move upstairs|the nurse was called to a trauma]>>; {{he}} had no [crackles|breathlessness]."
