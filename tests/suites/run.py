"""Runs another project's tests on npud: each file in its own process, under limits."""

import argparse
import functools
import gc
import importlib
import json
import os
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from multiprocessing.connection import Connection
from pathlib import Path

import advice_count
import child
import times
from results import FAILED, NOT_RUN, PASSED, SKIPPED, Result, commonest_failures, tally
from supervisor import Limits, Progress, supervise


def parse_command_line() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("checkout", type=lambda text: Path(text).resolve())
    add("paths", nargs="+", help="files or folders, relative to the checkout")
    add("--scripts", action="store_true", help="run each file as a script, which is one case")
    add("--exclude", action="append", default=[], metavar="GLOB", help="leave out these files")
    add("-k", metavar="EXPRESSION", default="", help="as for pytest")
    add("--again", type=Path, metavar="RESULTS", help="only what did not pass or skip in this file")
    add("--sample", type=int, metavar="N", help="run N cases, drawn evenly from all")
    add("--seed", type=int, default=0, help="for --sample (%(default)s)")
    add("--case-timeout", type=float, default=120, metavar="SECONDS", help="(%(default)s)")
    add("--file-timeout", type=float, default=1800, metavar="SECONDS", help="(%(default)s)")
    add("--memory", type=float, default=8, metavar="GIB", help="for each process (%(default)s)")
    add("--python-path", action="append", default=[], metavar="FOLDER", help="in the checkout")
    add("--preload", action="append", default=[], metavar="MODULE", help="import once, for speed")
    add("--times", action="store_true", help="say where the time went")
    add("--output", type=Path, default=Path("build/suite"), help="for results (%(default)s)")
    return parser.parse_args()


class Suite:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.checkout: Path = options.checkout
        self.output: Path = options.output.resolve()
        self.seconds = Counter[str]()
        self.is_advised = defaultdict[tuple[str, str], bool](bool)

    def files(self) -> list[str]:
        pattern = "*.py" if self.options.scripts else "test_*.py"
        found: list[Path] = []
        for path in (self.checkout / each for each in self.options.paths):
            if not path.exists():
                sys.exit(f"{path} does not exist")
            found += sorted(path.rglob(pattern)) if path.is_dir() else [path]
        kept = (path for path in found if not any(map(path.match, self.options.exclude)))
        return [str(path.relative_to(self.checkout)) for path in kept]

    def limits(self) -> Limits:
        deadline = time.monotonic() + self.options.file_timeout
        return Limits(self.options.case_timeout, deadline, int(self.options.memory * 2**30))

    def log(self, file: str) -> Path:
        return self.output / (file.replace("/", ".") + ".log")

    def run(self, file: str, work: Callable[[Connection], None], limits: Limits) -> Progress:
        if self.options.times:
            work = functools.partial(times.sampled, work)
        work = functools.partial(advice_count.counted, work)
        progress = supervise(file, work, limits, self.log(file))
        self.seconds += progress.seconds
        for kernel, is_advised in progress.kernels:
            self.is_advised[file, kernel] |= is_advised
        return progress

    def pytest(
        self, file: str, limits: Limits, wanted: Collection[str] | None, *extra: str
    ) -> Progress:
        arguments = [f"--rootdir={self.checkout}", "-k", self.options.k, *extra]
        arguments.append(str(self.checkout / file))
        work = functools.partial(child.run_pytest, arguments=arguments, wanted=wanted)
        return self.run(file, work, limits)

    def collect(self, files: list[str]) -> list[str]:
        """A file that cannot be collected is one case, so that its failure is counted."""
        cases = []
        for file in files:
            progress = self.pytest(file, self.limits(), None, "--collect-only")
            cases += [file] if progress.results else progress.collected
        return cases

    def plan(self) -> dict[str, set[str] | None]:
        """The cases to run in each file; None for all."""
        options, files = self.options, self.files()
        if options.again:
            earlier = (
                Result(**json.loads(line)) for line in options.again.read_text().splitlines()
            )
            cases = [each.case for each in earlier if each.outcome not in (PASSED, SKIPPED)]
            cases = [case for case in cases if case.partition("::")[0] in files]
        elif options.sample:
            cases = files if options.scripts else self.collect(files)
        else:
            return dict.fromkeys(files)
        if options.sample and options.sample < len(cases):
            print(f"Drawing {options.sample} of {len(cases)} cases", flush=True)
            cases = random.Random(options.seed).sample(sorted(cases), options.sample)
        chosen = defaultdict[str, set[str]](set)
        for case in cases:
            chosen[case.partition("::")[0]].add(case)
        return {file: None if file in wanted else wanted for file, wanted in chosen.items()}

    def run_file(self, file: str, wanted: Collection[str] | None) -> list[Result]:
        self.log(file).unlink(missing_ok=True)
        limits = self.limits()
        if self.options.scripts:
            work = functools.partial(child.run_script, path=self.checkout / file, case=file)
            return self.run(file, work, limits).results

        results: list[Result] = []
        while True:  # a case that ends its process costs only itself
            progress = self.pytest(file, limits, wanted)
            results += progress.results
            wanted = progress.unfinished()
            is_stuck = len(wanted) == len(progress.collected)
            if not wanted or is_stuck or time.monotonic() > limits.deadline:
                return results + [Result(case, NOT_RUN) for case in wanted]


def main() -> int:
    options = parse_command_line()
    suite = Suite(options)
    suite.output.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("NPUD_DEVICE_MEMORY_MIB", str(options.memory * 1024))
    sys.path[1:1] = [str(suite.checkout / folder) for folder in options.python_path]
    for module in options.preload:
        importlib.import_module(module)
    sys.dont_write_bytecode = True  # the checkout is not ours
    gc.freeze()  # or each child's collector copies all the pages that it shares with this process

    plan = suite.plan()
    suite.seconds.clear()  # drawing a sample is no part of a user's run
    everything: list[Result] = []
    with open(suite.output / "results.jsonl", "w", buffering=1) as record:
        for file in sorted(plan):
            start = time.monotonic()
            results = suite.run_file(file, plan[file])
            print(f"{file}: {tally(results)} ({time.monotonic() - start:.0f} s)", flush=True)
            record.writelines(json.dumps(result._asdict()) + "\n" for result in results)
            everything += results

    if any(result.outcome == FAILED for result in everything):
        print("\nCommonest failures:", *commonest_failures(everything), sep="\n")
    if suite.seconds:
        print("\nWhere the time went:", *times.breakdown(suite.seconds), sep="\n")
    print(f"\n{advice_count.summary(suite.is_advised)}")
    print(f"{tally(everything)}; results and logs are in {suite.output}")
    return any(result.outcome not in (PASSED, SKIPPED) for result in everything)


if __name__ == "__main__":
    sys.exit(main())
