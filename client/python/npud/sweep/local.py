"""Runs cases on this machine's cores, which needs no Ray and opens no port."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from npud.sweep import cases
from npud.sweep.cases import Case, Outcomes


def run(todo: Sequence[Case], flags: Sequence[str]) -> Outcomes:
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        running = {pool.submit(cases.run, case, flags): case for case in todo}
        for future in as_completed(running):
            yield running[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)
