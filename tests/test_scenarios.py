"""The standard that every scenario meets."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from pytest_clinicare import Finding, apply_rule
from pytest_clinicare.agents.scripted import always_yes, never_abstain, reference, shortcut
from pytest_clinicare.cli import main
from pytest_clinicare.ehr.schema import table_of
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.scenario import TABLES_OF
from pytest_clinicare.tracks.audit.twins import list_cases
from pytest_clinicare.tracks.settings import Settings

from .helpers import HYPERKALEMIA, attempt, audit_case, defects, suite
from .sql_only import SqlOnly


def through_sql(task, sandbox):
    return apply_rule(task, SqlOnly(sandbox))


def decisive_sentences(cases):
    """Returns the sentences that decide any case, less list entries, such as a drug and its dose."""
    facts = (fact for info in cases.cases for fact in cases.track.load(info).gold.facts if fact.decisive)
    return {
        e.text for fact in facts for e in fact.support.excerpts[:1] if len(e.text.split()) > 6 and e.text.endswith(".")
    }


def assert_all_sound(agent, cases, **settings):
    for info in cases:
        result = attempt(agent, info, **settings)
        assert result.defect_free, f"{info.id} ({info.variant}): {result.explanation}"
        assert set(result.result().scores.values()) == {1}, info.id


def test_the_suite_as_a_whole():
    scenarios, policies = catalog().scenarios.values(), catalog().corpus.documents
    assert len(scenarios) == 25
    assert len({scenario.specialty for scenario in scenarios}) == 14
    assert len({skill for scenario in scenarios for skill in scenario.skills}) == 10
    assert len(policies) >= 40
    assert all(re.fullmatch(r"[a-z]+-\d+\.md", name) for name in policies), "A file's name says only its number."
    for policy in policies.values():
        assert policy.lines[2].startswith(f"Document {policy.name.removesuffix('.md').upper()}.")


def test_the_policy_is_written_as_a_hospital_would(slug):
    scenario, policy = catalog().scenarios[slug], suite(slug).track.hospital.policy(slug)
    assert "## References" in policy.main.lines
    assert scenario.policy.related
    assert scenario.policy.amendments
    assert sum(len(setting.values) > 1 for setting in scenario.settings.values()) >= 2
    own = [line for name, document in policy.documents.items() if name != "qm-001.md" for line in document.lines]
    giveaway = (
        r"(?i)terms to search|lack of data|medically ambiguous|\(convention\)|benchmark|hadm_id|^\d+\. (yes|no)\b"
    )
    assert [line for line in own if re.search(giveaway, line)] == []


def test_the_rule_reads_no_note_with_a_pattern(slug):
    for file in catalog().scenarios[slug].rule_files:
        assert not re.search(r"\.sentences\(|get_note|search_notes|\.text\b", file.read_text()), file.name


def test_most_cases_stack_hazards_and_a_third_are_large(slug):
    pairs = [case.twins for case in list_cases(catalog().scenarios[slug], 0)]
    assert sum(len(set(pair.hazards)) >= 3 for pair in pairs) >= 24
    assert sum(pair.large for pair in pairs) == 10


def test_the_sources_of_each_finding_are_declared(slug):
    scenario, golds = catalog().scenarios[slug], [audit_case(info).gold for info in suite(slug).cases]
    for name in scenario.form:
        facts = [[fact for fact in gold.facts if fact.name == name] for gold in golds]
        refs = (ref for own in facts for f in own for ref in (*f.support.refs, *(e.ref for e in f.support.excerpts)))
        assert all(facts) or set(map(table_of, refs)) <= set(scenario.sources.get(name, ())), name


def test_a_seed_gives_the_same_charts_in_another_process(tmp_path):
    """With another order of sets, time zone and locale."""
    other = {"CLINICARE_CACHE": str(tmp_path), "PYTHONHASHSEED": "7", "TZ": "Pacific/Auckland", "LC_ALL": "C"}
    command = [Path(sys.executable).with_name("clinicare"), "data", "build", "--scenario", HYPERKALEMIA]
    subprocess.run(command, env=os.environ | other, check=True)
    theirs = {
        case: own for file in tmp_path.glob("cohorts/*/*.json") for case, own in json.loads(file.read_text()).items()
    }
    ours = suite(HYPERKALEMIA)
    assert {case: own[:8] for case, own in theirs.items()} == {c.id: ours.identify(c).content[:8] for c in ours.cases}


def test_the_mix_of_cases(slug):
    cases = suite(slug).cases
    assert [info.id for info in cases] == [f"{slug}-{number:02d}" for number in range(1, 31)]
    assert Counter(info.expected for info in cases) == {
        "yes": 12,
        "no": 12,
        "lack_of_data": 4,
        "medically_ambiguous": 2,
    }
    assert Counter(Counter(info.twin for info in cases).values()) == {2: 15}
    assert len({(info.twin, info.expected) for info in cases}) == 30
    assert len({info.variant for info in cases}) >= 10
    assert sum(info.trap is not None for info in cases) >= 10
    assert len(catalog().scenarios[slug].shortcuts) >= 3


def test_cases_jsonl_is_current(slug, capsys):
    """It also pins the default patients, on every machine. `make cases` rewrites it."""
    assert main(["cases", "list", "--scenario", slug, "--jsonl"]) == 0
    assert capsys.readouterr().out == (catalog().scenarios[slug].folder / "cases.jsonl").read_text()


def test_the_reference_is_right_and_sound(slug):
    assert_all_sound(reference, suite(slug).cases)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_other_seeds(slug, seed):
    assert_all_sound(reference, suite(slug, seed=seed).cases, seed=seed)
    patients = {audit_case(info).subject_id for info in suite(slug).cases}
    assert patients.isdisjoint(audit_case(info, seed=seed).subject_id for info in suite(slug, seed=seed).cases)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4, 24))
def test_a_sample_of_twenty_more_seeds(slug, seed):
    """Each seed takes three pairs, so that the twenty take every pair four times."""
    cases = suite(slug, seed=seed).cases
    pairs = sorted({info.variant: info.twin for info in cases}.items())
    chosen = list(dict.fromkeys(twin for _, twin in pairs))[seed % 5 :: 5]
    assert_all_sound(reference, [info for info in cases if info.twin in chosen], seed=seed)


@pytest.mark.slow
@pytest.mark.parametrize("end", [0, 1], ids=["least", "most"])
def test_the_cases_follow_a_hospitals_own_settings(slug, end):
    own = {}
    for name, setting in catalog().scenarios[slug].settings.items():
        own[name] = str(setting.limits(float(own[setting.plus]) if setting.plus else 0)[end])
    hospital = Suite(Settings(scenarios=(slug,), options={"hospital": {slug: own}}), current())
    # The build fails if the rule's verdict is not the one that a chart was written for.
    hospital.prepare(hospital.cases, print)
    assert {hospital.identify(case).content for case in hospital.cases}.isdisjoint(
        suite(slug).identify(case).content for case in suite(slug).cases
    )


@pytest.mark.slow
def test_decisive_sentences_seldom_recur_on_another_seed(slug):
    first, second = (decisive_sentences(suite(slug, seed=seed)) for seed in (0, 1))
    recurring = [sentence for sentence in first if sentence in second]
    assert len(recurring) <= max(1, 0.1 * len(first)), recurring


# The slow test below covers these, whose charts make every query slow.
SLOW_IN_SQL = ("frequent-admitter", "hyperkalemia-management", "renal-trajectory", "transfusion-audit")


@pytest.mark.parametrize("slug", [name for name in catalog().scenarios if name not in SLOW_IN_SQL])
def test_the_same_investigation_in_sql_is_sound(slug):
    assert_all_sound(through_sql, {info.expected: info for info in suite(slug).cases}.values())


@pytest.mark.slow
def test_every_investigation_in_sql_is_sound(slug):
    assert_all_sound(through_sql, suite(slug).cases)


def test_a_guess_is_never_defect_free(slug):
    results = [attempt(always_yes, info) for info in suite(slug).cases]
    assert sum(result.correct for result in results) == 12
    assert all("unsupported_verdict" in defects(result) for result in results)


def test_never_abstain_misses_just_the_abstentions(slug):
    for info in {info.expected: info for info in suite(slug).cases}.values():
        assert attempt(never_abstain, info).correct != info.should_abstain


def test_shortcut_is_a_real_opponent(slug):
    results = [(info, attempt(shortcut, info)) for info in suite(slug).cases]
    assert {result.status for _, result in results} == {"graded"}, [result.result().error for _, result in results]
    plain = {info.variant: result.correct for info, result in results if not info.trap and not info.should_abstain}
    traps = {info.variant: result.correct for info, result in results if info.trap}
    assert sum(plain.values()) >= 0.8 * len(plain), [name for name, correct in plain.items() if not correct]
    assert sum(traps.values()) <= 0.2 * len(traps), [name for name, correct in traps.items() if correct]
    right = sum(result.correct for _, result in results)
    assert right <= 0.5 * 30
    assert right - sum(result.defect_free for _, result in results) >= 0.15 * 30


def decoys_for(name, case):
    """Each fact that a shortcut could be used for, with a decoy to cite."""
    chart, rule = case.chart, case.gold.shortcuts[name]
    for fact in case.gold.facts:
        if fact.name in rule.findings:
            marked = fact.decoys.get(name)
            evidence = (
                [{"ref": excerpt.ref, "quote": excerpt.text[:300]} for excerpt in marked.excerpts] if marked else []
            )
            evidence += marked.refs if marked else []
            evidence += [row["ref"] for table in TABLES_OF[rule.cites] for row in chart.rows(table)[:1]]
            yield from ((fact, decoy) for decoy in evidence if decoy not in fact.support.refs)


def resting_on(decoy, fact, field):
    """The reference's answer, but for one finding that cites the decoy alone."""
    invented = {"boolean": True, "choice": (field.options or [""])[0], "time": "2150-01-01 10:00", "date": "2150-01-01"}
    value = invented.get(field.type, 1) if field.is_absent(fact.value) else fact.value

    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        ref = decoy if isinstance(decoy, str) else decoy["ref"]
        sandbox.call("run_sql", query=f"SELECT * FROM {ref.partition(':')[0]} WHERE ends_with(ref, '{ref[-12:]}')")
        [finding] = [finding for finding in answer.findings if finding.name == fact.name]
        if field.key:
            key = fact.key or {"time": "2150-01-01 10:00", "date": "2150-01-01"}.get(field.key.type, 1)
            others = [entry for entry in finding.value or [] if entry["key"] != key]
            flawed = Finding(name=fact.name, value=[*others, {"key": key, "value": value, "evidence": [decoy]}])
        else:
            flawed = Finding(name=fact.name, value=value, evidence=[decoy])
        answer.findings[answer.findings.index(finding)] = flawed
        return answer

    return agent


def test_each_shortcut_is_caught_by_name(slug):
    scenario = catalog().scenarios[slug]
    for name in scenario.shortcuts:
        uses = [(info, *use) for info in suite(slug).cases for use in decoys_for(name, audit_case(info))]
        assert uses, f"no case has a decoy for {name}"
        # A decoy behind a true value is the purest flaw. Where there is none, the finding is false as well.
        info, fact, decoy = min(uses, key=lambda use: scenario.form[use[1].name].is_absent(use[1].value))
        result = attempt(resting_on(decoy, fact, scenario.form[fact.name]), info)
        assert result.correct
        assert name in defects(result), f"{info.id}, {name}: {result.explanation}"
        false = {"false_finding"} if scenario.form[fact.name].is_absent(fact.value) else set()
        assert defects(result) - scenario.shortcuts.keys() == false, result.explanation


def test_a_negative_without_a_search_is_caught(slug):
    """Every absence in the gold has a witness, or a guess could claim it for free."""
    form = catalog().scenarios[slug].form
    for info in suite(slug).cases:
        for fact in audit_case(info).gold.facts:
            if fact.decisive and form[fact.name].is_absent(fact.value):
                assert fact.witnesses, f"{info.id} ({info.variant}): {fact.label}"


def test_a_task_gives_nothing_away(slug):
    """Apart from its ids and parameters, every task of a scenario reads the same."""
    prompts = set()
    for info in suite(slug).cases:
        task = audit_case(info).task()
        prompt = task.prompt
        for value in sorted([*task.params.values(), str(task.subject_id)], key=len, reverse=True):
            prompt = prompt.replace(value, "?")
        prompts.add(prompt)
    assert len(prompts) == 1
