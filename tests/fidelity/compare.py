#!/usr/bin/env python3
"""Runs recorded scenarios on scanlab, and counts the answers that equal real HBase's."""

import argparse
import json
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from record import HBASE_REPLAY, ask_hbase
from scenario_file import Answer, Step, name_of, questions, read_scenarios

# For each tier: the key of an answer under which its values stand, if any, and their names.
TIERS = {
    "results": (None, "error count results applied exists regions"),
    "scan": (
        "metrics",
        "RPC_CALLS RPC_RETRIES REGIONS_SCANNED ROWS_SCANNED ROWS_FILTERED BYTES_IN_RESULTS "
        "NOT_SERVING_REGION_EXCEPTION",
    ),
    "files": (None, "files"),
    "io": (
        "metrics",
        "BLOCK_BYTES_SCANNED BLOCK_READ_OPS_COUNT BYTES_READ_FROM_FS BYTES_READ_FROM_BLOCK_CACHE "
        "BYTES_READ_FROM_MEMSTORE",
    ),
    "cache": ("cache", "hits misses index_hits index_misses bloom_hits bloom_misses evicted blocks"),
}
NEEDS_CONTROL = {"clock", "expire_scanners", "fault"}


def view(answer: Answer, tier: str) -> dict[str, Any]:
    """A counter that is left out is zero. None accepts anything."""
    key, names = TIERS[tier]
    if key is None:
        return {name: answer.get(name, "none") for name in names.split()}
    counters = answer.get(key, {})
    return {name: None if counters is None else counters.get(name, 0) for name in names.split()}


def differences(expected: Answer, got: Answer, tier: str) -> dict[str, tuple[Any, Any]] | None:
    """None if neither side has anything to say in this tier."""
    want, have = view(expected, tier), view(got, tier)
    if want == have == view({}, tier) or all(value is None for value in want.values()):
        return None
    return {name: (value, have[name]) for name, value in want.items() if value not in (None, have[name])}


def replay(command: list[str], steps: list[Step], folder: Path, limit_s: int) -> list[Answer]:
    """Returns the answers, or none if the run broke."""
    try:
        text = questions(steps, folder).encode()
        output = subprocess.run(command, input=text, stdout=subprocess.PIPE, timeout=limit_s, check=True)
        return [json.loads(line) for line in output.stdout.splitlines()]
    except (subprocess.SubprocessError, ValueError) as failure:
        print(f"{name_of(steps)}: {failure}")
        return []


def runs_over_the_wire(steps: list[Step]) -> bool:
    return not any(
        step["op"] in NEEDS_CONTROL or "config" in step or "1700000000000" in str(step["expect"])
        for step in steps
    )


def answered(path: Path, args: argparse.Namespace) -> Iterator[tuple[list[Step], list[Answer]]]:
    scenarios = [steps for steps in read_scenarios(path) if args.only in (None, name_of(steps))]
    if args.on_hbase:
        yield from zip(scenarios, ask_hbase(scenarios, path.parent), strict=True)
    elif not args.connect:
        for steps in scenarios:
            yield steps, replay(shlex.split(args.command), steps, path.parent, 120)
    elif steps := [step for steps in filter(runs_over_the_wire, scenarios) for step in steps]:
        yield steps, replay([str(HBASE_REPLAY), "--connect", args.connect], steps, path.parent, 900)


def score(right: Counter[str], total: Counter[str]) -> str:
    return ", ".join(f"{tier} {right[tier]}/{total[tier]}" for tier in TIERS if total[tier])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    server = parser.add_mutually_exclusive_group()
    server.add_argument("--command", default="./scanlab replay -", help="reads steps, prints answers")
    server.add_argument("--connect", metavar="HOST:PORT", help="drive that server with the stock Java client")
    server.add_argument("--on-hbase", action="store_true", help="ask real HBase again")
    parser.add_argument("--only", metavar="NAME", help="one scenario")
    parser.add_argument("--show", type=int, default=5, help="differences to print for each file")
    args = parser.parse_args()
    tiers = [tier for tier in TIERS if not (args.connect and tier in ("cache", "files"))]
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    broken_runs = 0
    for path in args.files:
        right_before, total_before, shown = right.copy(), total.copy(), 0
        for steps, answers in answered(path, args):
            if len(answers) != len(steps):
                broken_runs += 1
                print(f"{name_of(steps)}: {len(answers)} answers to {len(steps)} steps")
                continue
            for step, got in zip(steps, answers, strict=True):
                if step["op"] == "start":
                    name, number = name_of([step]), 0
                number += 1
                for tier in tiers if step["expect"] is not None else []:
                    if (wrong := differences(step["expect"], got, tier)) is None:
                        continue
                    total[tier] += 1
                    right[tier] += not wrong
                    if wrong and shown < args.show:
                        shown += 1
                        print(f"{name} step {number} [{tier}] {questions([step], path.parent).strip()[:400]}")
                        for key, (want, have) in wrong.items():
                            print(f"  {key}: HBase {str(want)[:600]}\n  {key}: got   {str(have)[:600]}")
        print(f"{path.name}: {score(right - right_before, total - total_before)}")
    print(f"all: {score(right, total)}; {broken_runs} runs broke")
    return 0 if total and right == total and not broken_runs else 1


if __name__ == "__main__":
    sys.exit(main())
