"""Measures how close `-n 8` comes to the ideal speed over the 750 cases, with an agent that waits a second a case.

python benchmarks/scaling.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORKERS, CASES, TARGET = 8, 750, 0.85
AGENT = "import time\n\ndef agent(task, sandbox):\n    time.sleep(1)\n    return 'yes'\n"


def main() -> int:
    subprocess.run([Path(sys.executable).with_name("clinicare"), "data", "build"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "waiting.py").write_text(AGENT)
        options = ["--clinicare-agent=waiting", "--clinicare-run=run", f"-n{WORKERS}", "-q", "--tb=no"]
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "pytest", *options], cwd=folder, capture_output=True, check=False)
        seconds = time.perf_counter() - started
        graded = Path(folder, "run", "results.jsonl").read_text().count('"status":"graded"')
    share = CASES / WORKERS / seconds
    print(f"{graded} cases in {seconds:.1f} s, start-up included: {share:.1%} of the ideal speed (target {TARGET:.0%})")
    return 0 if graded == CASES and share >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
