"""Usage: policies.py PROGRAM WORKLOAD. Gives libCacheSim's LRU the trace that policies.c has timed."""

import functools
import json
import subprocess
import sys
import tempfile
import time

import libcachesim

GOAL = 3


def replay(trace: str, capacity: int, accesses: int, hashpower: int) -> tuple[float, float]:
    """Seconds, and the hit ratio. The loop over the trace is libCacheSim's own, in C."""
    reader = libcachesim.TraceReader(trace, libcachesim.TraceType.ORACLE_GENERAL_TRACE)
    if reader.get_num_of_req() != accesses:
        sys.exit("libCacheSim reads another number of accesses")
    cache = libcachesim.LRU(capacity, hashpower=hashpower)
    start = time.process_time()
    misses, _ = cache.process_trace(reader)
    return time.process_time() - start, 1 - misses


def main() -> None:
    with tempfile.NamedTemporaryFile() as trace:
        lines = subprocess.check_output([*sys.argv[1:], trace.name]).splitlines()
        cache, whole, *policies = map(json.loads, lines)
        accesses = whole["accesses"]
        # Its default table, and smaller ones that suit this cache better.
        run = functools.partial(replay, trace.name, cache["capacity"], accesses)
        first, power = min((run(power), power) for power in (24, 20, 18))
        theirs, hits = min(first, run(power), run(power))  # the best of three, as for the simulation
    # A bucket cache is an LRU cache that keeps some room free.
    if abs(hits - whole["hits"]) > 0.02:
        sys.exit(f"libCacheSim hits {hits:.1%} of the trace, and the simulation {whole['hits']:.1%}")

    def print_row(name: str, ours: dict[str, float]) -> None:
        each, ratio = 1e9 / accesses, ours["seconds"] / theirs
        print(
            f"  {name:<28} {ours['seconds'] * each:9.0f} {theirs * each:9.0f} {ratio:9.2f}x"
            f"   goal at most {GOAL}x: {'met' if ratio <= GOAL else 'MISSED'}"
        )

    print("\nBlock accesses against libCacheSim's LRU, ns each")
    print(f"  {'':<28} {'scanlab':>9} {'its LRU':>9} {'ratio':>10}")
    print_row("all that simulate does", whole)
    for policy in policies:
        print_row(f"{policy['name']} alone", policy)
    print(f"    of {accesses} accesses, the simulation hits {whole['hits']:.1%} and libCacheSim {hits:.1%}")


main()
