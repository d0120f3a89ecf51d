#!/usr/bin/env python3
"""`scanlab print`, as far as it can be checked without Java. Shell commands are run in `scanlab shell`."""

import json
import re
import unittest

from scenarios import (
    CREATE,
    NOW,
    Case,
    awkward,
    expect,
    hidden_put,
    page_after,
    put,
    recording,
    result,
    scan,
    verified,
)


def cells_read(steps):
    reads = (step["expect"] for step in steps if step["op"] in ("get", "scan", "next"))
    return [
        (found["row"], *cell)
        for read in reads
        for found in read.get("results", [])
        for cell in found["cells"]
    ]


class Shell(Case):
    def run_in_shell(self, steps):
        script = self.printed("shell", steps)
        self.scanlab("shell", "-n", "--record", "done.jsonl", input=script)
        return cells_read(map(json.loads, (self.folder / "done.jsonl").read_text().splitlines()))

    def test_commands_are_those_that_a_person_would_type(self):
        self.assertEqual(
            self.printed("shell", hidden_put()).splitlines()[1:],
            [
                "create 't', {NAME => 'f', VERSIONS => 3}",
                f"deleteall 't', 'a', '', {NOW}",
                "put 't', 'a', 'f:a', 'x', 7",
                "get 't', 'a'",
                "#   Expected:",
                "#   a: f:a/7=x",
                "#   scanlab gives:",
                "#   0 row(s)",
            ],
        )

    def test_bytes_stay_data(self):
        self.assertEqual(self.run_in_shell(awkward()), cells_read(awkward()))

    def test_commands_give_the_results_of_real_hbase(self):
        for name in ("new-versions", "prefix-blooms", "comparators"):
            steps = [s for s in verified(name)[0] if "error" not in s["expect"] and not s.get("quiet")]
            with self.subTest(name):
                self.assertTrue(cells_read(steps))
                self.assertEqual(self.run_in_shell(steps), cells_read(steps))

    def test_bounds_that_the_shell_lacks_are_moved(self):
        rows = [result(row, ["f:a", 5, "x"]) for row in "abcd"]
        bounds = {"start_inclusive": False, "stop_inclusive": True}
        steps = [CREATE, *(put(row["row"], *row["cells"]) for row in rows)]
        steps += [scan(*rows[1:3], start="a", stop="c", **bounds)]
        steps += [scan(rows[2], rows[1], start="d", stop="b", reversed=True, **bounds)]
        self.assertEqual(self.run_in_shell(steps), cells_read(steps))

    def test_a_recording_keeps_its_timestamps(self):
        written = [("a", "f:a", NOW + 1, "2"), ("a", "f:b", NOW + 1, "3"), ("z", "f:a", NOW + 1, "4")]
        self.assertEqual(self.run_in_shell(recording()), written)

    def test_a_recording_need_not_hold_the_call_that_failed(self):
        steps = recording()
        steps[7:10] = [{**steps[9], "read_point": 5}]
        self.assertEqual(
            [cell[:2] for cell in self.run_in_shell(steps)], [("a", "f:a"), ("a", "f:b"), ("z", "f:a")]
        )

    def test_a_recorded_scan_goes_on_from_another_port(self):
        steps = [
            {**step, "client": f"app@127.0.0.1:{n}"} if "client" in step else step
            for n, step in enumerate(recording())
        ]
        self.assertEqual(self.printed("shell", steps), self.printed("shell", recording()))

    def test_recorded_scans_that_run_side_by_side_stay_two(self):
        steps = [{**CREATE, "splits": ["m"]}, *(put(row, ["f:a", 5, "1"], ["f:b", 5, "2"]) for row in "az")]
        for start in ("", "m"):
            call = {"op": "scan_call", "table": "t", "region": start, "start": start}
            steps += [{**call, "columns": [column]} for column in ("f:a", "f:b")]
        self.assertEqual(self.printed("junit", steps).count("The scan whose calls begin"), 2)

    def test_a_recorded_scan_that_is_closed_at_a_regions_end_reads_no_further(self):
        call = {"op": "scan_call", "table": "t", "region": "", "close": True}
        steps = [{**CREATE, "splits": ["m"]}, put("a", ["f:a", 5, "1"]), put("z", ["f:a", 5, "2"]), call]
        self.assertEqual(self.run_in_shell(steps), [("a", "f:a", 5, "1")])

    def test_a_scanner_that_is_read_in_part_gets_a_limit(self):
        steps = page_after()
        steps[-1] |= {"n": 1}
        del steps[5]["filter"]
        self.assertEqual([cell[0] for cell in self.run_in_shell(steps)], ["a", "b"])

    def test_a_get_of_several_versions_needs_no_columns(self):
        cells = [["f:a", 6, "new"], ["f:a", 5, "old"]]
        get = {"op": "get", "table": "t", "rows": ["a", "b"], "versions": 2, **expect(result("a", *cells))}
        self.assertEqual(self.run_in_shell([CREATE, put("a", *cells), get]), cells_read([get]))

    def test_a_load_writes_the_same_rows(self):
        load = {
            "op": "load",
            "table": "t",
            "prefix": "é#{",
            "rows": 2,
            "from": 9,
            "columns": ["f:a"],
            "value_bytes": 13,
        }
        keys = [f"\\xC3\\xA9#{{000000{n}" for n in ("09", "10")]
        self.assertEqual(
            self.run_in_shell([CREATE, load, scan()]), [(key, "f:a", NOW, key + "\\xC3") for key in keys]
        )


class WhatCannotBeSaid(Case):
    def refusal(self, form, steps):
        run = self.scanlab("print", form, self.save(steps), status=1)
        self.assertEqual(run.stdout, "")
        return run.stderr

    def test_a_step_that_changes_no_answer_is_a_comment(self):
        steps = [CREATE, {"op": "switch", "of": "balancer", "on": False}, scan()]
        self.assertIn("// Line 2: switch is left out", self.printed("junit", steps))
        self.assertIn("# Line 2: switch is left out", self.printed("shell", steps))

    def test_a_step_that_changes_an_answer_is_refused(self):
        steps = page_after({"op": "fault", "table": "t", "kind": "read_error"})
        self.assertRegex(self.refusal("junit", steps), "line 8: fault cannot be said .* line 9 gets another")
        change = {"op": "check_and_mutate", "table": "t", "if": {"column": "f:a"}}
        change["mutations"] = [{"op": "put", "row": "a", "cells": [["f:a", 5, "x"]]}]
        self.assertIn(
            "line 2: check_and_mutate cannot be said", self.refusal("shell", [CREATE, change, scan()])
        )

    def test_the_shell_holds_no_scanner_open(self):
        self.assertIn(
            "line 9: next cannot be said", self.refusal("shell", page_after({"op": "expire_scanners"}))
        )

    def test_an_option_that_matters_is_refused_by_name(self):
        steps = [CREATE, put("a", ["f:a", 5, "x"], ["f:b", 5, "y"]), scan(family_limit=1)]
        self.assertIn("line 3: scan's family_limit", self.refusal("shell", steps))

    def test_a_bound_that_cannot_be_moved_is_refused_by_name(self):
        steps = [CREATE, put("a" + "\\xFF" * 5, ["f:a", 5, "x"])]
        for cause, bounds in [
            ("exclusive start", {"start": "\\x00", "start_inclusive": False}),
            ("exclusive start", {"start": "b", "start_inclusive": False}),
            ("inclusive stop", {"stop": "b", "stop_inclusive": True}),
        ]:
            read = {"op": "scan", "table": "t", "reversed": True, **bounds}
            self.assertIn(f"line 3: scan's {cause} cannot", self.refusal("shell", [*steps, read]))

    def test_expiry_needs_the_clock(self):
        steps = [CREATE, {**put("a", ["f:a", None, "x"]), "ttl": 5000}, scan(result("a", ["f:a", NOW, "x"]))]
        steps += [{"op": "clock", "advance": 6000}, scan()]
        self.assertIn("line 4: clock cannot be said", self.refusal("shell", steps))
        self.assertIn(f"now = {NOW + 6000}L;", self.printed("junit", steps))

    def test_chance_and_foreign_classes_are_refused(self):
        steps = [CREATE, *(put(f"r{n}", ["f:a", 5, "x"]) for n in range(40))]
        self.assertIn("chance", self.refusal("junit", [*steps, scan(filter=["RandomRowFilter", 0.5])]))
        self.assertIn(
            "line 2: the filter class:a.B", self.refusal("junit", [CREATE, scan(filter=["class:a.B", ""])])
        )

    def test_a_failure_that_the_test_cannot_show_gets_a_warning(self):
        steps = [
            CREATE,
            {
                "op": "get",
                "table": "t",
                "rows": ["a"],
                "expect": {**expect()["expect"], "cache": {"hits": 3}},
            },
        ]
        self.assertIn("Line 2 expects another hits", self.scanlab("print", "junit", self.save(steps)).stderr)

    def test_numbers_print_alike_however_they_are_written(self):
        def steps(row, time, value, limit, count):
            found = expect(result("5", ["f:q", time, "12"]))["expect"] | {"count": count}
            found |= {
                "metrics": {"ROWS_SCANNED": count, "RPC_CALLS": None},
                "cache": {"hits": type(count)(0)},
            }
            return [CREATE, put(row, ["f:q", time, value]), scan(start=row, limit=limit) | {"expect": found}]

        for form in ("shell", "junit"):
            plain = self.printed(form, steps("5", 7, "12", 3, 1))
            self.assertEqual(self.printed(form, steps(5, 7.0, 12, "3", "1")), plain)
            self.assertEqual(self.printed(form, steps(5, "7", 12, 3.0, 1.0)), plain)

    def test_recorded_scenarios_print_alike_when_each_number_and_flag_is_quoted(self):
        def quoted(value, key=None):
            if key in ("expect", "filter", "config", "families", "attributes", "properties"):
                return value
            if isinstance(value, dict):
                return {name: quoted(each, name) for name, each in value.items()}
            if isinstance(value, list):
                return [quoted(each) for each in value]
            if isinstance(value, bool):
                return str(value).upper()
            return f"{value:03}" if isinstance(value, int) else value

        for name in ("conditions", "deltas", "snapshots", "tables", "new-versions"):
            steps = verified(name)[0]
            with self.subTest(name):
                self.assertEqual(self.printed("junit", quoted(steps)), self.printed("junit", steps))

    def test_text_may_be_a_number_or_a_flag(self):
        def steps(name, value):
            opening = {"op": "open", "table": "t", "scanner": "1", "stop_inclusive": False}
            reading = {"op": "next", "scanner": name, **expect(result("1", ["f:q", 7, "true"]))}
            return [CREATE, put(name, ["f:q", 7, value]), opening, reading]

        for form in ("shell", "junit"):
            self.assertEqual(self.printed(form, steps(1, True)), self.printed(form, steps("1", "true")))

    def test_bad_input_is_named(self):
        self.assertIn('line 2: flush: "table" is missing', self.refusal("junit", [CREATE, {"op": "flush"}]))
        self.assertIn(
            "line 2: expect", self.refusal("junit", [CREATE, {**scan(), "expect": {"results": [5]}}])
        )
        self.assertIn("no steps", self.refusal("shell", []))
        self.scanlab("print", "python", "s.jsonl", status=2)
        self.scanlab("print", "junit", "--class", "A {", "s.jsonl", status=2)

    def test_settings_that_lead_to_other_machines_stay_out_of_the_test(self):
        config = {"hbase.zookeeper.quorum": "127.0.0.9", "hbase.client.scanner.caching": 7}
        java = self.printed("junit", [{"op": "start", "config": config}, CREATE], "-Dhbase.rootdir=/nowhere")
        self.assertIn('set("hbase.client.scanner.caching", "7")', java)
        self.assertFalse(re.search("127.0.0.9|nowhere", java))

    def test_confirm_has_no_default_cluster(self):
        self.assertIn("--cluster", self.scanlab("confirm", self.save([CREATE]), status=2).stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
