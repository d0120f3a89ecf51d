#!/usr/bin/env python3
"""Usage: medians.py LOG...

Prints the medians of several runs of `make bench` as Markdown tables, one for each heading.
"""

import re
import statistics
import sys
from pathlib import Path

ROW = re.compile(r"  (\S.*?) +([\d.]+) +([\d.]+) +([\d.]+)x(?: +goal at (least|most) ([\d.]+)x.*)?")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table_row(runs: list[re.Match[str]]) -> str:
    first, second, ratios = ([float(run[group]) for run in runs] for group in (2, 3, 4))
    ratio = statistics.median(ratios)
    label, bound, goal = runs[0].group(1, 5, 6)
    missed = bound and (ratio < float(goal) if bound == "least" else ratio > float(goal))
    cells = [
        label[0].upper() + label[1:],
        figure(statistics.median(first)),
        figure(statistics.median(second)),
        f"{figure(ratio)} ({figure(min(ratios))} to {figure(max(ratios))})",
        f"{goal}, missed" if missed else goal or "",
    ]
    return f"| {' | '.join(cells)} |"


def main(logs: list[str]) -> None:
    tables: dict[str, dict[str, list[re.Match[str]]]] = {}
    for log in logs:
        heading = ""
        for line in Path(log).read_text(encoding="utf-8").splitlines():
            if row := ROW.fullmatch(line):
                tables.setdefault(heading, {}).setdefault(row[1], []).append(row)
            elif line[:1].strip():
                heading = line
    for heading, rows in tables.items():
        print(f"{heading}\n\n| Work | First | Second | Ratio (range) | Goal |\n|---|---|---|---|---|")
        print(*map(table_row, rows.values()), "", sep="\n")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
