"""Runs cases on this machine's cores, which needs no Ray and opens no port."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait

from npud.sweep import cases
from npud.sweep.cases import Case, Outcomes


def run(todo: Sequence[Case], flags: Sequence[str]) -> Outcomes:
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    running = {}
    try:
        for case in todo:
            running[pool.submit(cases.run, case, flags)] = case
        for future in as_completed(running):
            yield running[future], future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        # Again and again, since a thread may be just starting its case.
        while unfinished := [future for future in running if not future.done()]:
            cases.stop_all()
            wait(unfinished, timeout=0.1)
