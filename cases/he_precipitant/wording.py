"""What the notes say about the episode, its possible causes, and earlier procedures on the liver."""

DIAGNOSIS = (
    "[With|Given|In view of] [asterixis|a flap|a coarse flap] and [day-night reversal|a disturbed sleep cycle|fluctuating attention],"
    " [the team|the liver service|the attending|hepatology] <<encephalopathy=diagnosed: [diagnosed|treated this as|judged this to be]"
    " [overt|grade 2|grade 2-3|West Haven 2] hepatic encephalopathy>>."
)
_FINAL = "[After review at liver conference|On the attending's final review|After discussion with neurology]"
_BECAUSE = "[given how {he} cleared|in light of the whole course|on the serial exams]"
DIAGNOSIS_WITHDRAWN = (
    f"{_FINAL}, and {_BECAUSE}, <<encephalopathy=rejected: the episode is [put down to|attributed to] [septic delirium|delirium from the UTI]"
    " alone, with no part played by the liver>>. The diagnosis [above|in the summary] [is withdrawn|should be struck]."
)
DIAGNOSIS_UPHELD = (
    f"{_FINAL}, and {_BECAUSE}, <<encephalopathy=diagnosed: the episode is [put down to|attributed to] the liver, and not to"
    " [septic delirium|delirium from the UTI] alone>>. The diagnosis [above|in the summary] [stands|is unchanged]."
)
EARLIER_EPISODE = "<<encephalopathy=past: Hepatic encephalopathy [two years ago|once, years ago]>> (OSH)"
RECOVERY = [
    "{He} was back to {his} baseline [by discharge|within a few days].",
    "{His} family [felt|agreed] that {his} thinking was normal by discharge.",
]
NEGATIVES = [
    "Family reports <<bleeding=denied: no melena or hematemesis>>.",
    "There has been <<sedative_or_alcohol=denied: no alcohol use for years>>.",
    "{He} has had <<protein_load=denied: no change in diet>>.",
]

_LIVER = "[Cirrhotic liver|Cirrhosis|Nodular liver] [with a patent portal vein|with hepatopetal portal flow|without a focal lesion]"
ASCITES = f"{_LIVER}, and <<ascites=present: [moderate|moderate-volume|small to moderate|a moderate amount of] ascites>>[ in all four quadrants| in the lower abdomen|]."
SCANT_ASCITES = f"{_LIVER}, and <<ascites=present: [small|small-volume|a little] [perihepatic|pelvic] ascites>>[ among bowel loops|]."
FLUID_SEEN = (
    "Coarse, nodular liver without a focal mass. The main portal vein is patent. <<ascites=present: [Anechoic|Simple|Simple-appearing|Nonloculated]"
    " [free fluid|ascites|peritoneal fluid] [is seen|is present|is noted|is demonstrated|is visible]>>[ in the abdomen| on the survey views| in the dependent spaces|]."
)
DRY = f"{_LIVER}. <<ascites=absent: No ascites>>."
NO_WORD_OF_FLUID = f"{_LIVER}. No biliary dilation."
_KIDNEY = "Limited views of the right kidney show no hydronephrosis."
_WHERE = "[Morison's pouch|the hepatorenal recess] and [the right lower quadrant|both lower quadrants|the right paracolic gutter]"
FLUID_IN_PASSING = (
    f"{_KIDNEY} <<ascites=present: [Anechoic|Simple] free fluid [is seen in|collects in|is present in] {_WHERE}>>."
)
NO_FLUID_IN_PASSING = f"{_KIDNEY} <<ascites=absent: No free fluid [is seen in|collects in|is present in] {_WHERE}>>."
DRY_AT_THE_BEDSIDE = "The abdomen was flat, and <<ascites=absent: there was no [shifting dullness|fluid to tap]>>."
TAPPED = [
    "A diagnostic paracentesis was [performed|done] without complication.",
    "{He} [underwent|tolerated] a bedside paracentesis, and fluid was sent for studies.",
]
_LOOKED = "[The procedure team|IR|The resident] [came by with the probe|scanned the flanks|was asked about a tap] [on the first day|the next morning|early on]"
NO_POCKET = f"{_LOOKED}, but <<excused=ascitic_count: [bowel lay in the way of every approach|no window was clear of bowel|every pocket was too shallow to enter]>>, and no needle was passed."
NOT_TAPPED = f"{_LOOKED}, but <<not_excused: [{{he}} was already brighter and infection seemed unlikely|the INR was up|the list was full that day]>>, and no needle was passed."
ANTIBIOTIC = [
    "Ceftriaxone was [added|started] to cover a possible infection while cultures were pending.",
    "{He} also [received|had] a course of ceftriaxone, begun empirically in case of infection.",
]
PROPHYLAXIS = "Ceftriaxone was [given|added] as the usual prophylaxis in cirrhosis with such stools."
WATCHED_IN_THE_ICU = "{He} [spent the first day|was first watched] in the ICU, [as {his} drowsiness put {his} airway at risk|for hourly checks of {his} arousal and airway], and did not need intubation."
URINE_INFECTED = "Urine grew a sensitive gram-negative rod."
LOW_SODIUM = "Chemistries were followed closely, and free water was [limited|restricted] at first."
LINE_PLACED = "Access was difficult, and a midline was placed in the unit on the first day."

_KIN = "{his} [sister|son|daughter|niece]"
MISSED_LACTULOSE = (
    f"[According to|Per] {_KIN}, {{he}} had <<constipation=stated: [run out of|gone without|stopped taking] [{{his}} |]lactulose>>"
    " [four or five days before|over the preceding week|since the weekend|some days earlier][, disliking the taste| and told no one|]."
)
_CALLED = (
    "[After discharge we reached|We have since heard from|A call was returned by] {his} [home aide|visiting nurse]"
)
LAPSE_CONFIRMED = f"{_CALLED}, who <<constipation=stated: [also saw|likewise found] the lactulose [untouched|unused] that week>>. The family [says the same|tells it the same way], and the bottle [bears them out|was still full]."
LAPSE_DISPUTED = f"{_CALLED}, who <<constipation=doubtful: [is sure that {{he}} took|recalls {{him}} taking] the lactulose [daily|each day] that week>>. The family [holds to its account|still says otherwise], and <<constipation=doubtful: we have no way to tell who is right>>."
_PILLS = "[A friend's|A relative's|An old bottle of] [Ambien|Lunesta|zolpidem] [turned up|was found] [on {his} nightstand|in {his} bathroom|by {his} bed]"
PILLS_UNTOUCHED = f"{_PILLS}; <<sedative_or_alcohol=denied: [the seal was unbroken|every tablet was accounted for]>>, and [it has been thrown out|the family took it away]."
PILLS_UNCOUNTED = f"{_PILLS}; <<sedative_or_alcohol=doubtful: {{he}} [cannot recall|has no memory of] that week and [nobody knows how many it held|no one had counted the tablets]>>, and [it has been thrown out|the family took it away]."
BLEEDING = (
    f"[For two days|For three days|Since the weekend], [according to|per] {_KIN}, {{he}} had been <<bleeding=stated: passing"
    " [black, tarry stools|melena|tarry, foul stools]>>[ without pain| two or three times a day|]."
)
ANEMIA = (
    "Hemoglobin was below {his} usual level and did not fall further on IV pantoprazole. EGD showed portal gastropathy."
)

_SURGEONS = "[surgeons elsewhere|surgeons out of state|a surgeon at ___]"
_AGO = "[some years ago|in ___|a few years back]"
_JOINED = "[joining|sewing|anastomosing]"
SHUNT_PLACED = f"{{He}} [has not vomited blood|has needed no banding|has had no hematemesis] since {_SURGEONS} <<shunt=placed: [did|performed] a Warren [operation|procedure], {_JOINED} {{his}} splenic vein to the left renal vein>>, {_AGO}."
OTHER_OPERATION = f"{{He}} [has had no cholangitis|has had no biliary colic|has needed no ERCP] since {_SURGEONS} <<shunt=other_operation: [did|performed] a Roux-en-Y [operation|procedure], {_JOINED} {{his}} bile duct to the jejunum>>, {_AGO}."
SHUNT_IN_THE_LIST = (
    "<<shunt=placed: [s/p TIPS|TIPS placed]>> [for variceal bleeding|for refractory ascites] ([OSH|___])"
)
_TRACT = "The liver is nodular. The [PTFE-lined|stented] [tract|parenchymal tract] [from the right portal to the right hepatic vein|that was created between the right portal and hepatic veins]"
_ELSEWHERE = "[at an outside center|at another hospital|by catheter elsewhere]"
SHUNT_CLOSED = f"{_TRACT} <<shunt=closed: has been electively [obliterated|closed off with coils]>> {_ELSEWHERE}, and [carries no contrast|does not opacify], as planned."
SHUNT_NARROWED = f"{_TRACT} <<shunt=placed: has been electively [reduced in caliber|tapered to an hourglass waist]>> {_ELSEWHERE}, and [still carries contrast|opacifies throughout], as planned."
DIVERTICULITIS = {
    "bowel": "Sigmoid diverticula, with wall thickening and adjacent fat stranding. No obstruction.",
    "peritoneum": "No free air or drainable collection.",
}
DIVERTICULITIS_IMPRESSION = "[Acute uncomplicated|Uncomplicated] sigmoid diverticulitis."
CULTURE_CANCELED = "TEST CANCELLED, PATIENT CREDITED.  BOTTLES WERE NEVER LOADED FOR INCUBATION."
CULTURE_DELAYED = "NO GROWTH.  BOTTLES WERE LOADED LATE FOR INCUBATION."
