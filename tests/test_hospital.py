"""A hospital's own settings reach the policy's text, the rule and the charts together, or the run is refused."""

import shutil
import tomllib
from types import SimpleNamespace

import pytest

from pytest_clinicare import SetupError, apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.audit.hospital import Hospital
from pytest_clinicare.tracks.audit.hospital_file import read_hospital
from pytest_clinicare.tracks.audit.policies import read_corpus
from pytest_clinicare.tracks.settings import Settings

from .helpers import HYPERKALEMIA, ROOT, attempt_in, suite

AKI = "post-ct-aki"
OWN = "[post-ct-aki]\nrise = 0.5\n"


@pytest.fixture
def hospital(tmp_path):
    def load(content):
        (path := tmp_path / "hospital.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return Hospital(catalog(), 0, read_hospital(path))

    return load


def test_the_text_the_chart_and_the_gold_follow_a_setting():
    own = Suite(Settings(scenarios=(AKI,), options={"hospital": tomllib.loads(OWN)}), current())
    info = next(info for info in own.cases if info.variant == "scan_before_revision")
    facts, read = {fact.name: fact.value for fact in own.track.load(info).gold.facts}, []

    def agent(task, sandbox):
        read.append(sandbox.call("read_policy", doc="nep-114")["rows"][0]["text"])
        return apply_rule(task, sandbox)

    assert attempt_in(own, agent, info).defect_free
    assert "at least 0.5 mg/dL above" in read[0]
    assert (info.expected, round(facts["peak_creatinine"] - facts["pre_scan_creatinine"], 2)) == ("yes", 0.5)


def test_a_run_records_its_hospital_and_is_replayed_with_it(run, pytester, mode):
    pytester.makefile(".toml", hospital=OWN)
    select = (f"--clinicare-scenario={AKI}", "--clinicare-subset=smoke")
    done = run("--clinicare-agent=reference", "--clinicare-hospital=hospital.toml", *mode, select=select)
    assert (done.code, done.outcomes) == (0, {"passed": 2})
    (pytester.path / "hospital.toml").unlink()
    assert main(["replay", str(done.folder)]) == 0
    other = run("--clinicare-agent=reference", f"--clinicare-baseline={done.folder}", select=select)
    assert (other.code, "hospital" in other.out or "changed" in other.out) == (4, True)


def test_a_baseline_outlives_a_change_to_another_scenario(run, pytester):
    pytester.makefile(".toml", hospital=OWN)
    baseline = f"--clinicare-baseline={run('--clinicare-agent=reference').folder}"
    done = run("--clinicare-agent=reference", "--clinicare-hospital=hospital.toml", baseline)
    assert (done.code, done.outcomes) == (0, {"passed": 6}), done.out


def test_no_document_with_a_setting_governs_two_scenarios():
    """So a change to one scenario's numbers cannot reach another's cases."""
    documents = catalog().corpus.documents
    named = [name for scenario in catalog().scenarios.values() for name in scenario.policy.names]
    assert {name for name in named if named.count(name) > 1 and "{{" in "".join(documents[name].lines)} == set()


def test_seeds_vary_the_settings_and_leave_no_placeholder():
    scenario = catalog().scenarios[AKI]
    assert len({Hospital(catalog(), seed).settings(scenario).rise for seed in range(8)}) > 1
    for seed in (0, None):
        documents = Hospital(catalog(), seed).corpus.documents.values()
        assert [document.name for document in documents if "{{" in "".join(document.lines)] == []


def test_real_data_has_the_standard_settings_and_no_notices():
    real = Hospital(catalog(), None)
    assert (real.policy(AKI).settings.rise, real.policy(AKI).settings.window_hours) == (0.3, 48)
    assert [name for name in real.corpus.documents if name.startswith("pn-")] == []


@pytest.mark.parametrize(
    "content",
    [
        OWN.encode("utf-8-sig"),
        OWN.replace("\n", "\r\n"),
        '# Ours\n\n["Post CT AKI"]\n  Rise = "0.5"  # mg/dL\n',
        "post_ct_aki.RISE = 0.50\n[hyperkalemia-management]\n",
    ],
)
def test_a_file_as_people_type_it(hospital, content):
    assert hospital(content).policy(AKI).digest == hospital(OWN).policy(AKI).digest != suite(AKI).track.hospital.policy(AKI).digest  # fmt: skip


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "sets nothing"),
        ("rise = 0.5", "'rise' is under no scenario"),
        ("[post-ct-aki]\nrise = 0,5", "is not TOML: .*line 2"),
        ('[post-ct-aki]\nrise = "0.5 mg/dL"', "rise must be a number, with a decimal point and no unit"),
        ("[post-ct-aki]\nrise = true", "rise must be a number"),
        ("[post-ct-aki]\nrise = nan", "rise must be from 0.3 to 0.6"),
        ("[post-ct-aki]\nrise = 5", "rise must be from 0.3 to 0.6"),
        ("[post-ct-aki]\nrise = 0.35", "must be a multiple of 0.1"),
        ("[post-ct-aki]\nrize = 0.5", "Unknown setting 'rize'. Did you mean 'rise'"),
        ("[post-ct-akj]\nrise = 0.5", "Unknown scenario 'post-ct-akj'. Did you mean"),
        ("[post-ct-aki]\nrise = 0.5\nRise = 0.4", "sets 'Rise' twice"),
        ('[post-ct-aki]\nrevised_from = "03/04/2150"', "must be a date, as in 2150-03-01"),
        (OWN.encode("utf-16"), "is not UTF-8"),
        ("#" * 1_000_001, "is over 1 MB"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_file_is_refused_with_its_cause(hospital, content, said):
    with pytest.raises(SetupError, match=said):
        hospital(content)


def test_the_printed_file_is_one_to_edit(hospital, capsys):
    assert main(["cases", "settings", "--seed=0"]) == 0
    printed = capsys.readouterr().out
    edited = hospital(printed.partition("\n")[2].replace("\n# ", "\n"))
    for slug in (AKI, HYPERKALEMIA):
        assert edited.policy(slug).digest == suite(slug).track.hospital.policy(slug).digest


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{{rise}}", "0.5", r"no document of it states \{\{rise\}\}"),
        ("{{rise}}", "{{rize}}", "Unknown setting 'rize'"),
        ("One such result is enough", "It must last 24 hours", "has '24 hours', which is not a setting"),
        ("Only a radiology report shows", "A report shows", "'Only a radiology report shows' is in 0 lines"),
    ],
)
def test_a_policy_that_disagrees_with_its_rule_cannot_run(tmp_path, old, new, said):
    file = shutil.copytree(ROOT / "policies", tmp_path / "policies") / "nep-114.md"
    file.write_text(file.read_text().replace(old, new))
    edited = SimpleNamespace(scenarios=catalog().scenarios, corpus=read_corpus(file.parent.glob("*.md")))
    with pytest.raises(SetupError, match=said):
        Hospital(edited, 0).policy(AKI)
    assert Hospital(edited, 0).policy(HYPERKALEMIA).digest == Hospital(catalog(), 0).policy(HYPERKALEMIA).digest
