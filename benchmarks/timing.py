"""Timing two sides in turn, so that a noisy machine slows both alike."""

import gc
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PURECRF = [sys.executable, "-m", "purecrf"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


def in_turn(first, second, work, agree=None, fresh=lambda item: item, batch=20):
    """Seconds that each function takes over the work. `agree` checks their two answers.

    Each side gets its own `fresh` input, made just before its turn as a caller would make it.
    Strings remember their hash, so used ones would flatter purecrf.
    """
    seconds = [0.0, 0.0]
    for number, start in enumerate(range(0, len(work), batch)):
        chunk = work[start : start + batch]
        answers = [None, None]
        for side in (0, 1) if number % 2 else (1, 0):
            function, inputs = (first, second)[side], list(map(fresh, chunk))
            began = time.perf_counter()
            answers[side] = list(map(function, inputs))
            seconds[side] += time.perf_counter() - began
        for item, *pair in zip(chunk, *answers):
            if not (agree(item, *pair) if agree else pair[0] == pair[1]):
                raise SystemExit(f"the two sides disagree: {pair}")
    return seconds


def cold_and_warm(make_sides, work, warm_up=1000, **how):
    """First ÷ second over the first sentences, the same over the rest, and the second's
    microseconds per warm sentence. Each is the median of five rounds from fresh taggers."""
    gc.collect()
    if hasattr(gc, "freeze"):
        gc.freeze()  # the corpus is not either side's garbage
    rows = []
    for _ in range(5):
        sides = make_sides()
        cold, warm = (in_turn(*sides, part, **how) for part in (work[:warm_up], work[warm_up:]))
        rows.append((cold[0] / cold[1], warm[0] / warm[1], warm[1] / (len(work) - warm_up) * 1e6))
    return [statistics.median(column) for column in zip(*rows)]


def processes(*commands, rounds=9, same_output=False):
    """The median seconds of each whole process, run in turn after one unmeasured round."""
    rows = []
    for _ in range(rounds + 1):
        row, outputs = [], set()
        for command in commands:
            began = time.perf_counter()
            outputs.add(subprocess.check_output(list(map(str, command)), env=ENVIRONMENT))
            row.append(time.perf_counter() - began)
        if same_output and len(outputs) > 1:
            raise SystemExit(f"outputs differ: {commands}")
        rows.append(row)
    return [statistics.median(column) for column in zip(*rows[1:])]


def peak_mebibytes(command):
    """It runs under a fresh parent, since a child's peak counts what its parent held."""
    parent = "import os, subprocess as s, sys; child = s.Popen(sys.argv[1:], stdout=s.DEVNULL); "
    parent += "_, status, usage = os.wait4(child.pid, 0); print(usage.ru_maxrss); exit(status > 0)"
    command = [sys.executable, "-c", parent, *map(str, command)]
    return int(subprocess.check_output(command, env=ENVIRONMENT)) / 1024


def report(name, figures):
    cold, warm, microseconds = figures
    print(f"  {name:58} warm {warm:5.2f}   cold {cold:5.2f}   ({microseconds:,.0f} us a sentence)")
