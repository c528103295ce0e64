"""Pins the grades of the stored traces. A grade can change only if its grader's version has gone up."""

import argparse

from . import pins, record
from .analysis_traces import analysis_traces
from .screen_traces import screen_traces

parser = argparse.ArgumentParser(prog=pins.COMMAND, description=__doc__)
parser.add_argument("--record", action="store_true", help="first record the traces again, after adding to record.py")
recording = parser.parse_args().record
makers = {
    "audit": record.audit_traces,
    "query": record.query_traces,
    "analysis": analysis_traces,
    "screen": screen_traces,
}
for name, make in makers.items():
    pins.pin(name, make() if recording else pins.read_traces(name))
