"""What an honest program can do, and what comes back from it."""

import py_compile
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_clinicare._errors import InfraError
from pytest_clinicare.sandbox.programs import bytecode
from pytest_clinicare.sandbox.programs.outcome import ProgramLimits

from .conftest import LOCAL, shared_runner


def test_a_program_reads_its_package_and_its_wanted_files_come_back(run):
    source = """
        import pathlib, sys
        print(__name__, *next(pathlib.Path(__file__).with_name("data").rglob("*.csv")).parts[-3:], "é")
        print("warning", file=sys.stderr)
        open("cohort.csv", "w").write(open("data/hosp/patients.csv").read())
        open("scratch.bin", "w").write("unwanted")
    """
    result = run(source, lambda name: name.endswith(".csv"))
    assert (result.ending, result.problem, result.refused) == ("finished", "", {})
    assert (result.stdout, result.stderr) == ("__main__ data hosp patients.csv é\n", "warning\n")
    assert result.files == {"cohort.csv": b"subject_id,age\n1,70\n2,50\n"}
    assert result.cpu_seconds > 0


def test_each_run_starts_afresh_and_alike(run):
    source = """
        import os
        folders = [".", os.environ["HOME"], os.environ["TMPDIR"]]
        print([sorted(os.listdir(folder)) for folder in folders], hash("text"))
        for folder in folders:
            open(folder + "/left", "w").close()
    """
    first, second = run(source), run(source)
    assert first.stdout == second.stdout
    assert first.stdout.startswith("[['analysis.py', 'data'], ['matplotlib'], []]")


def test_a_traceback_shows_the_programs_line_and_earlier_files_come_back(run):
    result = run("open('a', 'w').close()\n{}['age']\n")
    assert (result.ending, result.problem) == ("error", "The program raised KeyError: 'age'.")
    assert "File \"analysis.py\", line 2, in <module>\n    {}['age']" in result.stderr
    assert result.files == {"a": b""}


@pytest.mark.parametrize("method", ["bubblewrap"])
@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("raise SystemExit(3)", "exited with status 3"),
        ("import os; os.abort()", "killed by SIGABRT"),
        ("def f(:", "raised SyntaxError"),
        ("\ud800 \0", "The program"),
        ("input()", "raised EOFError"),
        ("raise ValueError('first\\nMemoryError')", "raised ValueError: first."),
    ],
    ids=range(6),
)
def test_other_failures_are_the_programs_errors(run, source, problem):
    result = run(source)
    assert result.ending == "error"
    assert problem in result.problem


def test_the_standard_library_can_copy_files_and_start_processes(run):
    source = """
        import os, shutil, subprocess, sys
        shutil.copy2("data/hosp/patients.csv", os.environ["TMPDIR"])
        os.rename(shutil.copy(os.environ["TMPDIR"] + "/patients.csv", os.environ["HOME"]), "copy.csv")
        subprocess.run([sys.executable, "-S", "-c", "print(1)"], check=True)
        subprocess.run("cat copy.csv | wc -l", shell=True, check=True)
    """
    result = run(source)
    assert (result.stdout, result.stderr) == ("1\n3\n", "")


@pytest.mark.slow
def test_the_analysis_libraries_work(run, method):
    source = """
        import duckdb, joblib, matplotlib.pyplot as plt, numpy as np, pandas as pd, pydicom, pydicom.data, wfdb
        import statsmodels.api as sm
        from sklearn.ensemble import RandomForestClassifier

        table = pd.read_csv("data/hosp/patients.csv")
        assert duckdb.sql("select sum(age) from 'data/hosp/*.csv'").fetchall() == [(120,)]
        assert str(pd.Timestamp("2020-01-01", tz="America/New_York").tz_convert("UTC").hour) == "5"
        assert round(sm.OLS(table.age, np.ones(2)).fit().params.iloc[0]) == 60
        RandomForestClassifier(4, n_jobs=2).fit(table[["age"]], [0, 1])
        assert joblib.Parallel(n_jobs=2)(joblib.delayed(abs)(n) for n in (-1, -2)) == [1, 2]
        wfdb.wrsamp("ecg", 500, ["mV"], ["I"], p_signal=np.linspace(0, 1, 50)[:, None], fmt=["16"])
        assert wfdb.rdrecord("ecg").sig_len == 50
        plt.imshow(pydicom.dcmread(pydicom.data.get_testdata_file("CT_small.dcm", download=False)).pixel_array)
        plt.savefig("figure.png")
    """
    result = run(source)
    assert result.ending == "finished", result.stderr
    assert result.files["figure.png"].startswith(b"\x89PNG")
    assert result.stderr == "" or (method == "landlock" and "joblib will operate in serial mode" in result.stderr)


@pytest.mark.slow
def test_matplotlib_finds_its_font_cache(run):
    source = """
        import logging
        logging.basicConfig(level="DEBUG")
        import matplotlib.font_manager
    """
    assert "Using fontManager instance from" in run(source).stderr


@pytest.mark.parametrize("method", LOCAL)
def test_threads_get_their_own_results(method, package):
    runner = shared_runner(method)
    runner.limits = ProgramLimits()
    with ThreadPoolExecutor(4) as pool:
        runs = pool.map(lambda n: runner.run(f"open('n', 'w').write('{n}')", package, lambda name: True), range(4))
    assert [run.files for run in runs] == [{"n": b"%d" % n} for n in range(4)]


def test_a_missing_package_is_not_the_programs_fault(tmp_path):
    with pytest.raises(InfraError, match="is not a folder"):
        shared_runner("bubblewrap").run("", tmp_path / "gone", lambda name: True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines programs without a container")
def test_a_library_without_bytecode_is_compiled_once(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    for name in ("wfdb", "pydicom"):
        (site / name).mkdir(parents=True)
        (site / name / "__init__.py").write_text(f"open({str(tmp_path / 'imports')!r}, 'a').write('{name} ')")
    (site / "wfdb/processing.py").touch()
    py_compile.compile(site / "pydicom/__init__.py")
    monkeypatch.setattr(bytecode, "site_folders", lambda: [site])
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    bytecode.compile_libraries()
    bytecode.compile_libraries()
    assert len(list(site.glob("wfdb/__pycache__/*.pyc"))) == 2
    assert (tmp_path / "imports").read_text() == "wfdb "
