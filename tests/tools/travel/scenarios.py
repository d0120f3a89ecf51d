"""The scenarios that the tests print. Expected values are real HBase's, or are the data that was written."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path("scanlab").resolve())
SOURCES = Path(os.environ.get("srcdir", ".")).resolve()  # noqa: SIM112
NOW = 1700000000000
CREATE = {"op": "create", "table": "t", "families": [{"NAME": "f", "VERSIONS": 3}]}
AWKWARD = [
    '"',
    "'",
    "\\x5C",
    "\\x5Cu000a",
    '\\x5C"',
    "#{exit}",
    "#$0",
    "*/",
    "\\x0A",
    "\\x00\\xFF",
    "a, b",
    " ",
    "\\xC3\\xA9",
]


def verified(name):
    """The file's scenarios."""
    found = []
    for line in (SOURCES / "fixtures" / "verified" / f"{name}.jsonl").read_text().splitlines():
        step = json.loads(line)
        if step["op"] == "start":
            found.append([])
        found[-1].append(step)
    return found


def put(row, *cells):
    return {"op": "put", "table": "t", "row": row, "cells": list(cells)}


def result(row, *cells, **flags):
    return {"row": row, "cells": list(cells), **flags}


def expect(*results):
    return {"expect": {"count": len(results), "results": list(results), "metrics": None, "cache": None}}


def scan(*results, **fields):
    return {"op": "scan", "table": "t", **fields, **expect(*results)}


def awkward():
    """Each text is a row, a qualifier, a value, a split, a filter's argument and a comment."""
    texts = sorted(AWKWARD, key=lambda text: text.encode().decode("unicode_escape"))
    rows = [result(text, [f"f:{text}", 5, text]) for text in texts]
    steps = [{**CREATE, "splits": ["#{exit}", "\\x5Cu000a"], "about": "*/ \\u000a exit\nexit\rexit #{exit}"}]
    steps += [put(row["row"], *row["cells"]) for row in rows]
    for row in rows:
        steps.append(scan(row, filter=["ValueFilter", "=", "binary:" + row["row"]]))
        steps.append(
            {"op": "get", "table": "t", "rows": [row["row"]], "columns": [f"f:{row['row']}"], **expect(row)}
        )
    return [*steps, scan(*rows), scan(rows[-1], filter="PrefixFilter('\\xC3')")]


def hidden_put():
    """Line 4 fails everywhere: the delete hides the put."""
    cell = ["f:a", 7, "x"]
    get = {"op": "get", "table": "t", "rows": ["a"], **expect(result("a", cell))}
    return [CREATE, {"op": "delete", "table": "t", "row": "a"}, put("a", cell), get]


def page_after(*disturbance):
    """A new scanner has a new PageFilter. So the last step fails, but only if the scanner was really lost."""
    rows = [result(row, ["f:a", 5, "x"]) for row in "abcd"]
    return [
        CREATE,
        *(put(row["row"], *row["cells"]) for row in rows),
        {"op": "open", "table": "t", "scanner": "s", "caching": 1, "filter": "PageFilter(2)"},
        {"op": "next", "scanner": "s", "n": 1},
        *disturbance,
        {"op": "next", "scanner": "s", **expect(rows[1])},
    ]


def recording():
    """Calls as `serve --record` writes them: two regions, a row in pieces and a lost lease."""
    options = {"op": "scan_call", "table": "t", "max_result_size": 1, "client": "app"}
    steps = [
        {"op": "clock", "set": NOW, "running": True},
        {**CREATE, "splits": ["m"]},
        put("a", ["f:a", None, "1"]),
        put("a", ["f:a", None, "2"], ["f:b", None, "3"]),
        {"op": "delete", "table": "t", "row": "z"},
        put("z", ["f:a", None, "4"]),
        {**options, "region": ""},
        {"op": "expire_scanners"},
        {"op": "scan_call", "scanner_id": 1, "call": 0},
        {**options, "region": ""},
        {"op": "scan_call", "scanner_id": 2, "call": 0},
        {"op": "scan_call", "scanner_id": 2, "call": 1},
        {**options, "region": "m", "start": "m"},
        {"op": "scan_call", "scanner_id": 3, "call": 0},
    ]
    return [{**step, "at": NOW} for step in steps]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, steps, name="s.jsonl"):
        (self.folder / name).write_text("".join(json.dumps(step) + "\n" for step in steps))
        return name

    def scanlab(self, *arguments, status=0, **options):
        run = subprocess.run(
            [PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, **options
        )
        self.assertEqual(run.returncode, status, run.stderr + run.stdout[-3000:])
        return run

    def printed(self, form, steps, *options):
        return self.scanlab("print", form, *options, self.save(steps)).stdout
