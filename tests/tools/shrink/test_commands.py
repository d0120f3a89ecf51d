#!/usr/bin/env python3
"""`scanlab shrink` and `scanlab replay --update`, run as a user runs them."""

import json
import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path("scanlab").resolve())
NOW = 1700000000000
CREATE = {"op": "create", "table": "t", "families": [{"NAME": "f"}]}
UNPINNED = {"metrics": None, "cache": None}


def key(number):
    return f"customer{number:05}"


def put(number):
    return {"op": "put", "table": "t", "row": key(number), "cells": [[f"f:{q}", 5, "a value"] for q in "xyz"]}


def result(number):
    return {"row": key(number), "cells": put(number)["cells"]}


def scan(numbers, **fields):
    results = [result(n) for n in numbers]
    return {
        "op": "scan",
        "table": "t",
        **fields,
        "expect": {"count": len(results), "results": results, **UNPINNED},
    }


def table(rows):
    return [CREATE, *map(put, range(rows))]


def ops(steps):
    return [step["op"] for step in steps]


class Commands(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.temporary = self.folder / "it's $(a) tmp"
        self.temporary.mkdir()
        self.file = self.folder / "a b.jsonl"
        self.options = {
            "env": {**os.environ, "TMPDIR": str(self.temporary)},
            "text": True,
            "cwd": self.folder,
        }

    def save(self, steps):
        self.file.write_text("".join(json.dumps(step) + "\n" for step in steps))

    def call(self, *arguments, stdout=subprocess.PIPE, **more):
        return subprocess.run(
            [PROGRAM, *arguments], stdout=stdout, stderr=subprocess.PIPE, check=False, **self.options, **more
        )

    def passes(self, steps):
        self.save(steps)
        return self.call("replay", "--check", self.file).returncode == 0

    def shrink(self, steps, *arguments):
        self.save(steps)
        before = self.file.read_bytes()
        self.ran = self.call("shrink", self.file, *arguments)
        self.assertEqual(self.ran.returncode, 0, self.ran.stderr)
        self.assert_untouched(before)
        small = [json.loads(line) for line in self.ran.stdout.splitlines()]
        self.assertTrue(arguments or not self.passes(small))
        return small

    def assert_untouched(self, before):
        self.assertEqual(self.file.read_bytes(), before)
        self.assertEqual([*self.temporary.glob("scanlab-shrink*"), *self.temporary.glob("*/*")], [])
        self.assertEqual(list(self.folder.glob(".*")), [])

    def assert_refused(self, message, *arguments, **more):
        before = self.file.read_bytes()
        ran = self.call(*arguments, self.file, **more)
        self.assertEqual(ran.returncode, 1)
        self.assertIn(message, ran.stderr)
        self.assert_untouched(before)

    def test_a_missing_cell_keeps_its_put_and_the_cause(self):
        delete = {"op": "delete", "table": "t", "row": key(1234), "marks": [["f:y", 9, "DeleteColumn"]]}
        steps = [*table(3000), delete, scan(range(3000), caching=7), put(1)]
        small = self.shrink(steps)
        self.assertEqual(ops(small), ["create", "put", "delete", "scan"])
        self.assertEqual(small[1], {"op": "put", "table": "t", "row": "a", "cells": [["f:y", 5, "a"]]})
        self.assertNotIn("caching", small[3])
        self.assertTrue(self.passes(small[:2] + small[3:]))
        self.assertEqual(self.shrink(steps), small)

    def test_an_expect_may_spell_its_numbers_in_any_way(self):
        def failures(spell):
            results = [{"row": key(n), "cells": [["f:x", spell(5), "a value"]]} for n in range(4)]
            yield {"count": spell(4), "results": results, **UNPINNED}
            yield {"count": spell(4), "results": None, **UNPINNED}
            yield {"count": spell(3), "results": None, "metrics": None, "cache": {"hits": spell(2)}}

        def shrunk(spell):
            steps = [*table(4), {"op": "delete", "table": "t", "row": key(2), "ts": 9}]
            read = {"op": "scan", "table": "t", "columns": ["f:x"]}
            return [self.shrink([*steps, {**read, "expect": expect}]) for expect in failures(spell)]

        plain = shrunk(int)
        self.assertEqual(shrunk(str), plain)
        self.assertEqual(shrunk(float), plain)

    def test_a_step_may_spell_its_numbers_and_flags_in_any_way(self):
        def shrunk(spell, yes):
            load = {"op": "load", "table": "t", "prefix": "r", "columns": ["f:a"], "value_bytes": 1}
            wrong = {"count": 1, "results": [{"row": "r00000700", "cells": [["f:a", NOW, "x"]]}]}
            get = {"op": "get", "table": "t", "rows": ["r00000700"], "expect": wrong}
            loaded = self.shrink([CREATE, {**load, "from": spell(500), "rows": spell(400)}, get])[1]
            read = {"op": "scan", "table": "t", "reversed": yes, "start": key(6), "stop": key(3)}
            counted = self.shrink([*table(9), {**read, "expect": {"count": 2, "results": None, **UNPINNED}}])
            return int(loaded["from"]), int(loaded["rows"]), [step.get("row") for step in counted]

        plain = shrunk(int, True)
        self.assertEqual(plain[:2], (700, 1))
        self.assertLessEqual({key(4), key(5), key(6)}, set(plain[2]))
        self.assertEqual(shrunk(str, "TRUE"), plain)
        self.assertEqual(shrunk(float, "true"), plain)

    def test_a_row_may_be_a_number_and_a_default_may_be_written_out(self):
        def shrunk(spell, **defaults):
            rows = [{**result(n), "row": str(n)} for n in range(9)]
            puts = [{**put(n), "row": spell(n)} for n in range(9)]
            read = {"op": "scan", "table": "t", "expect": {"count": 9, "results": rows, **UNPINNED}}
            delete = {"op": "delete", "table": "t", "row": spell(2), "ts": 9}
            return self.shrink([CREATE, *puts, delete, read | defaults])

        plain = shrunk(str)
        self.assertEqual(ops(plain), ["create", "put", "delete", "scan"])
        self.assertEqual(shrunk(int), plain)
        written_out = shrunk(str, batch=-1, limit=-1, family_limit=-1, family_offset=0, raw=False)
        self.assertEqual(written_out[:-1], plain[:-1])

    def test_a_surplus_cell_keeps_the_delete_that_should_hide_it(self):
        delete = {"op": "delete", "table": "t", "row": key(3), "ts": 4}
        small = self.shrink([*table(9), delete, scan([0, 1, 2, 4, 5, 6, 7, 8])])
        self.assertEqual(ops(small), ["create", "put", "delete", "scan"])
        small[2]["ts"] = 5
        self.assertTrue(self.passes(small))

    def test_filters_lose_the_parts_that_are_not_to_blame(self):
        blamed = "ValueFilter(=, 'binary:it''s AND (')"
        text = f"(PrefixFilter('c') AND (SKIP {blamed})) AND PageFilter(99)"
        tree = ["AND", ["PrefixFilter", "c"], ["SKIP", blamed], ["PageFilter", 99]]
        for given in text, tree:
            small = self.shrink([*table(9), scan([4], filter=given, start=key(4), stop=key(5))])
            self.assertEqual(ops(small), ["create", "put", "scan"])
            self.assertEqual(small[2]["filter"], blamed)

    def test_a_filter_that_should_hide_a_row_stays(self):
        given = f"PrefixFilter('{key(1)}') OR PrefixFilter('{key(2)}')"
        small = self.shrink([*table(9), scan([1], filter=given)])
        self.assertEqual(small[-1]["filter"], f"PrefixFilter('{key(2)}')")

    def test_a_wrong_count_keeps_the_rows_in_range(self):
        read = {"op": "scan", "table": "t", "quiet": True, "stop": key(2) + "0"}
        small = self.shrink([*table(50), {**read, "expect": {"count": 2, **UNPINNED}}])
        self.assertEqual(small[:-1], table(3))

    def test_a_wrong_count_shows_the_delete_that_explains_it(self):
        delete = {"op": "delete", "table": "t", "row": key(77)}
        read = {"op": "scan", "table": "t", "quiet": True, "expect": {"count": 1200, **UNPINNED}}
        self.assertEqual(ops(self.shrink([*table(1200), delete, read])), ["create", "put", "delete", "scan"])

    def recorded(self, steps):
        """The steps, with scanlab's answers to spoil."""
        self.save(steps)
        self.assertEqual(self.call("replay", "--update", self.file).returncode, 0)
        return [json.loads(line) for line in self.file.read_text().splitlines()]

    def test_a_wrong_cell_deep_in_a_paged_or_partial_scan(self):
        opening = {"op": "open", "table": "t", "scanner": "s", "batch": 2, "allow_partial": True}
        pages = [opening, *[{"op": "next", "scanner": "s", "n": 7}] * 300]
        calls = [{"op": "scan_call", "table": "t", "region": "", "max_results": 4}]
        calls += [{"op": "scan_call", "scanner_id": 1, "call": n, "max_results": 4} for n in range(250)]
        for reads in pages, calls:
            for spoil in lambda cells: cells.pop(), lambda cells: cells[0].__setitem__(2, "another"):
                steps = self.recorded([*table(1100), *reads])
                spoil(steps[-1]["expect"]["results"][1]["cells"])
                small = self.shrink(steps)
                self.assertEqual(ops(small), ["create", "put", reads[0]["op"], reads[1]["op"]])

    def test_a_counter_that_is_off_by_one_moves_with_the_data(self):
        reads = [{"op": "open", "table": "t", "scanner": "s"}, {"op": "next", "scanner": "s", "quiet": True}]
        for by in 1, -1:
            steps = self.recorded([*table(1100), *reads, {"op": "close", "scanner": "s"}])
            steps[-1]["expect"]["metrics"]["ROWS_SCANNED"] += by
            small = self.shrink(steps)
            self.assertEqual(ops(small), ["create", "put", "open", "next", "close"])
            self.assertEqual(small[-1]["expect"]["metrics"]["ROWS_SCANNED"], 1 + by)
            self.assertIn("moved with the answer", self.ran.stderr)

    def test_names_that_only_answers_hold_do_not_keep_the_search_going(self):
        add = {"op": "increment", "table": "t", "row": "a", "cells": [["f:n", 5]]}
        steps = self.recorded([*table(20), add])
        steps[-1]["expect"]["count"] = 0
        self.assertEqual(ops(self.shrink(steps)), ["create", "increment"])
        self.assertNotIn("limit", self.ran.stderr)

    def test_a_load_shrinks_to_the_row(self):
        load = {"op": "load", "table": "t", "prefix": "r", "rows": 900, "columns": ["f:a"], "value_bytes": 1}
        wrong = {"count": 1, "results": [{"row": "r00000700", "cells": [["f:a", NOW, "x"]]}]}
        small = self.shrink(
            [CREATE, load, {"op": "get", "table": "t", "rows": ["r00000700"], "expect": wrong}]
        )
        self.assertEqual(small[1], {**load, "from": 700, "rows": 1})

    def test_an_error_expects_no_rows_of_an_emptied_table(self):
        small = self.shrink([*table(9), {"op": "disable", "table": "t"}, scan(range(9))])
        self.assertEqual(ops(small), ["create", "disable", "scan"])
        self.assertTrue(self.passes([small[0], small[2]]))

    def test_a_shaken_failure_becomes_plain_steps_and_passes_without_them(self):
        small = self.shrink([*table(1200), {"op": "shake", "seed": 7}, scan(range(1200), allow_partial=True)])
        self.assertEqual(ops(small), ["create", "put", "scan"])
        self.assertEqual(len(small[1]["cells"]), 2)
        self.assertRegex(self.ran.stderr, "this was enough:\n  [^\n]* inside row [^\n]*\n$")
        self.assertEqual(small[2].pop("max_result_size"), 1)
        self.assertTrue(self.passes(small))

    def test_each_way_to_lose_a_scanner_has_its_plain_step(self):
        for op, disturbance in [
            ("expire_scanners", {"kind": "lease_lapsed", "row": key(7)}),
            ("reopen", {"kind": "region_moved", "row": key(7)}),
            ("split", {"kind": "region_split", "split_row": key(3)}),
        ]:
            only = [{"kind": "cut", "row": key(1)}, disturbance]
            small = self.shrink(
                [*table(99), {"op": "shake", "only": only}, scan(range(25), filter="PageFilter(25)")]
            )
            self.assertEqual(set(ops(small)) - {"create", "put", "scan", "open", "next"}, {op})
            self.assertEqual(ops(small).count("put"), 2 if op == "split" else 3)
            self.assertTrue(self.passes([step for step in small if step["op"] != op]))

    def test_a_failed_tests_pager_stopped_where_its_next_scan_begins(self):
        page = {"op": "scan_call", "table": "t", "region": "", "allow_partial": True}
        small = self.shrink(
            [
                *table(50),
                {"op": "shake", "only": [{"kind": "cut", "row": key(19), "column": "f:x"}]},
                page,
                {"op": "scan_call", "scanner_id": 1},
                {**page, "start": key(19) + "\\x00"},
                {"op": "shake", "stop": True, "expect": {"events": []}},
            ]
        )
        self.assertEqual(ops(small), ["create", "put", "open", "next"])
        self.assertEqual(small[1], put(19))
        self.assertEqual(small[3]["n"], 1)

    def test_a_failed_tests_scan_is_followed_to_another_server(self):
        read = {"op": "scan_call", "table": "t", "region": "", "filter": ["PageFilter", 4]}
        small = self.shrink(
            [
                {"op": "start", "config": {"scanlab.servers": 2}},
                *table(20),
                {"op": "move", "table": "t", "row": "", "server": 0},
                {"op": "shake", "only": [{"kind": "region_moved", "row": key(1)}]},
                {**read, "server": 0, "client": "ada@127.0.0.1:4000"},
                {"op": "scan_call", "scanner_id": 1, "expect": {"error": "NotServingRegionException"}},
                {**read, "server": 1, "client": "ada@127.0.0.1:4001", "start": key(2)},
                {"op": "shake", "stop": True, "expect": {"events": []}},
            ]
        )
        self.assertIn("reopen", ops(small))
        self.assertIn("PageFilter", json.dumps(small))

    def test_a_failed_test_keeps_the_versions_that_its_code_read(self):
        steps = [
            {"op": "clock", "set": NOW, "running": True},
            {**CREATE, "families": [{"NAME": "f", "VERSIONS": 3}]},
        ]
        steps += [{**put(n % 9), "cells": [["f:x", None, str(n // 9)], ["f:y", 5, "v"]]} for n in range(18)]
        steps += [{"op": "shake", "only": [{"kind": "cut", "row": key(4), "column": "f:x"}]}]
        steps += [{"op": "scan", "table": "t", "versions": 3, "batch": 5, "allow_partial": True}]
        steps = [{**step, "at": NOW + n} for n, step in enumerate(steps)]
        small = self.shrink([*steps, {"op": "shake", "stop": True, "expect": {"events": []}}])
        self.assertEqual(ops(small), ["create", "put", "put", "scan"])
        self.assertEqual([cell[2] for cell in small[-1]["expect"]["results"][0]["cells"]], ["1", "0", "v"])
        self.assertIn("batch", small[-1])

    def test_a_disturbance_that_no_plain_step_repeats_stays_listed(self):
        steps = [*table(50), {"op": "shake", "only": [{"kind": "empty_heartbeat"}] * 3}]
        small = self.shrink([*steps, scan(range(50), allow_partial=True, need_cursor=True)])
        self.assertEqual(small[-2], {"op": "shake", "only": [{"kind": "empty_heartbeat"}]})

    def test_recorded_calls_follow_their_scanner(self):
        opening = {"op": "scan_call", "table": "t", "region": "", "max_results": 1}
        call = {"op": "scan_call", "scanner_id": 3, "max_results": 1}
        call["expect"] = {"count": 1, "results": [result(2)], **UNPINNED}
        small = self.shrink([*table(9), opening, opening, opening, call])
        self.assertEqual(ops(small).count("scan_call"), 2)
        self.assertEqual(small[-1]["scanner_id"], 1)

    def test_a_scanner_that_is_read_at_once_shrinks_as_a_scan(self):
        opening = {"op": "open", "table": "t", "scanner": "s"}
        taking = {"op": "next", "scanner": "s", "n": 100, "expect": scan(range(8))["expect"]}
        self.assertEqual(ops(self.shrink([*table(9), opening, taking])), ["create", "put", "open", "next"])

    def test_a_read_that_costs_too_much_keeps_its_answer(self):
        deletes = [{"op": "delete", "table": "t", "row": key(n)} for n in range(99)]
        read = scan([99], limit=1)
        read["expect"]["metrics"] = {"ROWS_SCANNED": 1}
        read["expect"]["metrics"].update(dict.fromkeys(["RPC_CALLS", "REGIONS_SCANNED"], 1))
        small = self.shrink([*table(100), *deletes, read])
        self.assertLessEqual(len(small), 5)
        self.assertEqual(small[-1]["expect"]["results"], [result(99)])
        self.assertTrue(self.passes([CREATE, put(99), small[-1]]))

    def test_a_clone_keeps_the_put_into_its_source(self):
        snapshot = {"op": "snapshot", "table": "t", "snapshot": "s"}
        clone = {"op": "clone_snapshot", "table": "u", "snapshot": "s"}
        small = self.shrink([*table(3), snapshot, put(3), clone, scan(range(4), table="u")])
        self.assertEqual(ops(small), ["create", "snapshot", "put", "clone_snapshot", "scan"])

    def test_while_keeps_what_the_command_wants(self):
        small = self.shrink(table(20), "--while", f"grep -q {key(7)}")
        self.assertEqual([step.get("row") for step in small], [key(7)])
        self.assertEqual(len(small[0]["cells"]), 1)

    def test_nothing_to_shrink(self):
        self.save([*table(2), scan([0, 1])])
        self.assert_refused("does not fail", "shrink")
        self.assert_refused("exits with 1, not 0", "shrink", "--while", "false")
        self.save([{"op": "shake", "only": []}, *table(2), scan([0, 1])])
        self.assert_refused("fails without shaking too", "shrink")

    def test_a_malformed_step_changes_nothing(self):
        self.save([CREATE, {"op": "flush"}])
        self.assert_refused("line 2", "shrink")
        self.assert_refused("line 2", "replay", "--update")

    def test_a_full_disk(self):
        def fill(size=20000):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        self.save([*table(2), scan([0])])
        for command in ["shrink"], ["replay", "--update"]:  # the server's own files
            self.assert_refused("File too large", *command, preexec_fn=lambda: fill(64))
        self.save([{"op": "tables", "expect": {"tables": ["x" * 30000]}, "about": "x" * 30000}])
        self.assert_refused("cannot write", "replay", "--update", preexec_fn=fill)
        self.assert_refused("cannot write", "shrink", "--while", "true", preexec_fn=fill)
        with open(self.folder / "small", "w") as small:
            self.assert_refused("cannot write the output", "shrink", stdout=small, preexec_fn=fill)

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no device that is always full")
    def test_printing_to_a_full_disk(self):
        self.save(table(99))
        with open("/dev/full", "w") as full:
            self.assert_refused("output: No space left", "print", "junit", stdout=full)

    def test_update_in_a_folder_that_cannot_be_written(self):
        self.save([{"op": "tables"}])
        program = shutil.copy(PROGRAM, self.folder)  # where any user can reach it
        self.file.chmod(0o666)
        self.temporary.chmod(0o777)
        self.folder.chmod(0o555)
        self.addCleanup(self.folder.chmod, 0o700)
        user = 65534 if os.geteuid() == 0 else None
        self.assert_refused("in the folder of", "replay", "--update", executable=program, user=user)

    def test_output_into_the_file_itself(self):
        self.save([*table(2), scan([0])])
        for command in ["shrink"], ["replay", "--update"], ["replay"]:
            with self.file.open("a") as itself:
                self.assert_refused("another file", *command, stdout=itself)
        with self.file.open("w") as emptied:
            self.assert_refused("the shell emptied", "shrink", stdout=emptied)

    def test_an_interrupted_shrink(self):
        self.save(table(2))
        self.assert_refused("interrupted", "shrink", "--while", "kill -TERM $PPID; true")

    def test_an_interrupted_update(self):
        # It reports each new error, and so waits once the pipe is full.
        self.save([{"op": "flush", "table": "t"}] * 5000)
        before = self.file.read_bytes()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([PROGRAM, "replay", "--update", self.file], **pipes, **self.options) as process:
            process.stdout.read(1)
            process.send_signal(signal.SIGTERM)
            self.assertIn("interrupted", process.communicate()[1])
        self.assertEqual(process.returncode, 1)
        self.assert_untouched(before)

    def test_update_changes_only_what_differs(self):
        get = '"op":"get","table":"t","rows":["\\u0061"]'
        stale = '"error":"X","message":"y","cache":{"hits":2,"misses":null}'
        lines = [
            ("\ufeff" + json.dumps(CREATE), "\ufeff" + json.dumps({**CREATE, "expect": {}})),
            (" \t",) * 2,
            ('{"op":"put","table":"t","row":"a","cells":[["f:q",5,"é"]] , "expect" : null }',) * 2,
            ('{ "expect":{ "results":null , "count":1,"cache":{"hits":0} }, ' + get + " } ",) * 2,
            ('{"expect":{"results":null,"count":1.0,"cache":{"hits":"0"}},' + get + "}",) * 2,
            ['{"expect":{"count" :  ' + n + ', "results":null},"about":"}\\"",' + get + "}" for n in "71"],
            [
                "{" + get + ',"quiet":true,"expect":{' + text + "}}"
                for text in (stale, '"cache":{"misses":null},"count":1')
            ],
            ('{"op":"flush","table":"u","expect":{"message":"old","error":"TableNotFoundException"}}',) * 2,
        ]
        before, after = ("\r\n".join(line[i] for line in lines).encode() for i in (0, 1))
        self.file.write_bytes(before)
        self.file.chmod(0o640)
        link = self.folder / "link"
        link.symlink_to(self.file.name)
        self.assertEqual(self.call("replay", "--update", link).stdout, "3 of 7 expectations were updated\n")
        self.assertEqual(self.file.read_bytes(), after)
        self.assertTrue(link.is_symlink())
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)
        self.assertEqual(self.call("replay", "--check", link).returncode, 0)
        inode = self.file.stat().st_ino
        self.assertEqual(self.call("replay", "--update", link).returncode, 0)
        self.assertEqual(self.file.stat().st_ino, inode)


if __name__ == "__main__":
    unittest.main()
