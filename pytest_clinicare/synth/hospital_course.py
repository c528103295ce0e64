"""Writes the hospital course of a discharge summary: a paragraph for each problem, then the transitional issues."""

from __future__ import annotations

from collections import defaultdict

from .._errors import SetupError
from .markup import mark
from .medications import is_held
from .summary_text import SummaryText

_OPENING = "[___ {man}|{Mr} ___ is a ___ {man}] with {history}, [admitted|hospitalized] for {problem}."
_IN_THE_ICU = " [Part of the stay was spent in|{He} needed a period of care in|The stay included time in] the ICU."


def hospital_course(text: SummaryText) -> str:
    stay = text.stay
    for under in {p.under for p in stay.passages} - {None, "routine", *stay.side_problems, *text.conditions}:
        raise SetupError(f"Text is written under {under}, which the patient does not have. Call `has` first.")
    opening = text.opening_sentence([_OPENING])
    if stay.icu and "icustays" not in stay.omitted:
        opening += mark("icu_stay", "", text.fill(_IN_THE_ICU))
    # The last part of a problem's course describes the recovery.
    story = text.problem.course[:-1] if stay.died else text.problem.course
    main = text.section("course", list(map(text.story, story)), " ")
    parts = [opening, f"ACUTE ISSUES:\n# {text.title}:\n{main}", *_other_problems(text)]
    if text.conditions:
        chronic = (
            f"# {name}: {' '.join(text.mixed([_chronic(text, key)], text.planted('course', key)))}"
            for key, name in text.conditions.items()
        )
        parts.append("\n".join(["CHRONIC ISSUES:", *chronic]))
    usual = [text.story(text.problem.followup), text.fill(text.phrases.followup)]
    side_problems = (text.writer.catalog.side_problems[key] for key in stay.side_problems)
    usual += [text.fill(problem.followup) for problem in side_problems if problem.followup]
    if issues := text.section("transitional", [] if stay.died else usual, "\n[] ", shuffle=True):
        parts.append(f"TRANSITIONAL ISSUES:\n[] {issues}")
    return "\n\n".join(parts)


def _other_problems(text: SummaryText) -> list[str]:
    """Return the paragraphs of the scenario's titled problems, the side problems and routine care, in any order."""
    stay, writer = text.stay, text.writer
    paragraphs = defaultdict(list)
    for passage in stay.passages:
        if passage.title:
            paragraphs[passage.title].append(passage.text)
    for key in stay.side_problems:
        problem = writer.catalog.side_problems[key]
        drugs = text.drug_names(writer.side_drugs[key]) if problem.drugs else ""
        course = [mark("side_problem", key, text.fill(wordings, drugs=drugs)) for wordings in problem.course]
        title = mark("side_problem", key, text.fill(problem.titles))
        paragraphs[title] += text.mixed(course, text.planted("course", key))
    has_routine = not stay.died and "course" not in stay.replaced
    first = text.rng.randint("ward", 0, len(known := text.phrases.ward_course))
    routine = [text.fill(known[(first + step) % len(known)]) for step in range(4 * has_routine)]
    if care := text.mixed(routine, text.planted("course", "routine")):
        paragraphs[text.fill("[Supportive care|Routine care|General|Nursing]")] += care
    return [f"# {title}:\n{' '.join(paragraphs[title])}" for title in text.rng.shuffled("problems", [*paragraphs])]


def _chronic(text: SummaryText, key: str) -> str:
    writer, stay, catalog = text.writer, text.stay, text.writer.catalog
    drugs, condition = writer.profile.drugs_for[key], writer.profile.conditions[key]
    if held := [drug for drug in drugs if is_held(writer, drug) or drug in writer.replaced]:
        if "discharge_medications" in stay.replaced or stay.died:
            return text.fill("[Followed|Managed] by {his} outpatient team.")
        names = text.drug_names(held, "held_medication")
        if set(held) <= set(writer.replaced):
            wording = "Home {held} [was replaced by|gave way to] {drugs} in house, and resumed at discharge."
            groups = {catalog.drugs[drug].group for drug in held}
            others = [drug for drug in writer.treatment if catalog.drugs[drug].group in groups]
            if {catalog.drugs[drug].name for drug in others} == {catalog.drugs[drug].name for drug in held}:
                wording = "Home {held} was given IV in house, and resumed by mouth at discharge."
            return text.fill(wording, held=names, drugs=text.drug_names(others))
        return text.fill("Home {held} [held|paused] in house and resumed at discharge.", held=names)
    if condition.drugs and not drugs:
        return text.fill("[No active issues|Stable, with no change in management].")
    return mark("condition", key, text.fill(condition.course, drugs=text.drug_names(drugs, "continued_medication")))
