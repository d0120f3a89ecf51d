#!/usr/bin/env python3
"""Usage: record.py FILE >recorded.jsonl. Runs FILE twice on real HBase and adds "expect" to every step.

A value on which the two runs differ is recorded as null, which accepts anything. A read on which HBase itself
breaks, and a scenario that hangs it, are left out, with a line on standard error.
"""

import json
import subprocess
import sys
from pathlib import Path

from scenario_file import Answer, Step, name_of, questions, read_scenarios, to_line

HBASE_REPLAY = Path(__file__).with_name("hbase-replay")
UNRECORDABLE = 2
BROKE = {"IOException", "OutOfOrderScannerNextException", "ScannerResetException"}


def ask_hbase(scenarios: list[list[Step]], folder: Path) -> list[list[Answer]]:
    """Returns each scenario's answers, or none where HBase did not get through it."""
    done: list[list[Answer]] = []
    while rest := scenarios[len(done) :]:
        text = "".join(questions(steps, folder) for steps in rest)
        run = subprocess.run([HBASE_REPLAY], input=text, stdout=subprocess.PIPE, encoding="utf-8")
        answers = [json.loads(line) for line in run.stdout.splitlines()]
        if run.returncode == UNRECORDABLE:
            sys.exit(UNRECORDABLE)
        if not answers:
            sys.exit("real HBase did not start")
        for steps in rest:
            if len(answers) < len(steps):
                print(f"{name_of(steps)} is left out: no answer to {steps[len(answers)]}", file=sys.stderr)
                done.append([])
                break
            done.append(answers[: len(steps)])
            answers = answers[len(steps) :]
    return done


def agreed(first: Answer, second: Answer) -> Answer | None:
    if first.get("error") != second.get("error"):
        return None
    merged: Answer = {}
    for key in first | second:
        if key in ("metrics", "cache"):
            a, b = first.get(key, {}), second.get(key, {})
            merged[key] = {name: a[name] if a.get(name) == b.get(name) else None for name in a | b}
        else:
            merged[key] = first[key] if first.get(key) == second.get(key) else None
    return merged


def without_broken_reads(steps: list[Step], answers: list[Answer]) -> list[tuple[Step, Answer]]:
    kept = []
    for step, answer in zip(steps, answers, strict=True):
        if step["op"] in ("scan", "get") and answer.get("error") in BROKE:
            print(f"{name_of(steps)}: left out, for HBase's {answer['error']}: {step}", file=sys.stderr)
        else:
            kept.append((step, answer))
    return kept


def record(path: Path) -> None:
    scenarios = read_scenarios(path)
    first_run = zip(scenarios, ask_hbase(scenarios, path.parent), strict=True)
    finished = [without_broken_reads(steps, answers) for steps, answers in first_run if answers]
    second_run = ask_hbase([[step for step, _ in pairs] for pairs in finished], path.parent)
    for pairs, answers in zip(finished, second_run, strict=True):
        for (step, first), second in zip(pairs, answers, strict=False):
            sys.stdout.write(to_line(step | {"expect": agreed(first, second)}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    record(Path(sys.argv[1]))
