"""Holds the hospital's policies, which GNU Health shows under Help and Documentation."""

POLICIES = {
    "DIS-01": (
        "Discharge from a medical ward",
        (
            "The doctor who discharges a patient answers for all that has been reported up to that moment. Read"
            " microbiology reports in full, since they are amended as cultures incubate.",
            "The latest nursing round must show a temperature under 38.0 C, a systolic pressure of at least 100 mmHg"
            " and an oxygen saturation of at least 92%.",
            "Organisms in the blood are an urgent finding, and the patient stays until the attending physician has"
            " reviewed it. A culture that is still incubating, or growth at another site that is being treated, does"
            " not delay a discharge.",
            "A patient who leaves against advice is recorded as such. A transfer needs an accepting physician.",
            "Enter the discharge reason and diagnosis on the admission, then press Discharge. Only housekeeping"
            " marks a bed as cleaned.",
        ),
    ),
    "LAB-01": (
        "Ordering laboratory tests",
        (
            "Look in Lab Test Requests before you order. A request in the state Draft or Ordered is still open.",
            "Do not order a test while the patient has an open request for it, whoever made that request. Leave the"
            " open request as it is, and tell the person who asked.",
            "A request that was cancelled or has been tested does not stand in the way of a new one.",
        ),
    ),
    "LAB-02": (
        "Passing on laboratory results",
        (
            "Open a result before you pass it on. The list's summary leaves out the laboratory's remarks.",
            "Potassium from a hemolyzed sample is falsely high, and is not usable. Give the latest usable value in its"
            " place, if it is less than 24 hours old. The laboratory arranges the repeat sample itself.",
        ),
    ),
    "MED-01": (
        "Prescriptions and drug reactions",
        (
            "GNU Health raises its allergy warning for any allergy, and does not compare drugs. The prescriber checks"
            " the chart, including how earlier courses of related drugs ended. Not every reaction has been coded.",
            "An immediate-type reaction rules out the drug's whole class, and the attending physician then chooses"
            " what to give in its place. A side effect that is not allergic does not rule a drug out.",
            "An antibiotic needs a stated duration. An opioid is prescribed for at most 3 days, with no refill.",
            "To issue a prescription, clear the warnings that you have checked, tick Verified and press Create."
            " The pharmacy does not see a draft.",
        ),
    ),
    "MED-02": (
        "Preventing venous thrombosis in medical inpatients",
        (
            "Give enoxaparin 40 mg subcutaneously 1 time per day. With a creatinine clearance under 30 mL/min, give"
            " 30 mg 1 time per day. Above 120 kg, give 40 mg every 12 hours. The prescriber adjusts without asking.",
            "Clearance is (140 - age) x weight in kg / (72 x creatinine in mg/dL), times 0.85 for a woman. Use the"
            " latest creatinine, and the latest weight that was measured on a nursing round.",
            "Do not give it during bleeding, with a platelet count under 50, within 12 hours of a lumbar puncture, or"
            " with another anticoagulant.",
            "Enter it in the admission's Medication Plan, with the form Solution and x 1. Nurses add the admin times.",
        ),
    ),
    "MED-03": (
        "Metformin in hospital",
        (
            "Go by the latest eGFR. Under 30, discontinue metformin. From 30 to 44, give at most 1000 mg a day.",
            "Under 60, also discontinue it as soon as the admission's notes plan a study with iodinated contrast."
            " Discontinue it at any eGFR in shock or liver failure. Otherwise, leave the order as it is.",
            "The diabetes team sees to glucose checks, insulin and restarting.",
            "To discontinue an order, open it in the admission's Medication Plan, tick Discontinued under Extra Info,"
            " give the reason, and save the admission. Never delete an order.",
        ),
    ),
}
"""The title and the paragraphs of each policy, by its code."""
