"""npud-verify's command line."""

import argparse
import contextlib
import importlib.util
import io
import math
import os
import signal
import sys
from collections.abc import Generator
from pathlib import Path
from typing import NoReturn

from npud import settings
from npud.client.library import version
from npud.help_format import HelpFormatter
from npud.verify import verdict
from npud.verify.verdict import Verdict

_MAX_TIMEOUT_SECONDS = 1_000_000

_EXAMPLES = """Examples:
  npud-verify task.py candidate.py --json
  npud-verify task.py candidates/*.py --json --soc Ascend910B4 --address auto"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if "--json" in sys.argv:
            print(verdict.as_json(verdict.make("bad_input", message)))
        super().error(message)


def _amount(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number, 0 or more, found '{text}'")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="npud-verify",
        usage="%(prog)s TASK.py CANDIDATE.py... [OPTION]...",
        add_help=False,
        description="Judges kernels against a PyTorch reference. The files run with your rights.",
        epilog=_EXAMPLES,
        formatter_class=HelpFormatter,
    )
    add = parser.add_argument_group("Arguments").add_argument
    add("task", type=Path, metavar="TASK.py", help="has Model, get_inputs and get_init_inputs")
    add("candidates", nargs="+", type=Path, metavar="CANDIDATE.py", help="has ModelNew")
    add = parser.add_argument_group("Options").add_argument
    add("--json", action="store_true", help="print one JSON object for each candidate, on a line")
    add("--soc", default=settings.SOC.text(), metavar="NAME", help="the chip")
    add("--toolchain", default=settings.TOOLCHAIN.text(), metavar="NAME", help="the compiler")
    add("--rtol", type=_amount, metavar="X", help="a relative tolerance, in place of the standard")
    add("--atol", type=_amount, metavar="X", help="an absolute tolerance, likewise")
    add(
        "--timeout",
        type=_amount,
        default=60,
        metavar="SECONDS",
        help="the time for the task, and for each candidate (default 60)",
    )
    add(
        "--jobs",
        type=int,
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="judge N candidates at once (default: one for each core)",
    )
    add(
        "--address",
        default=os.getenv("RAY_ADDRESS"),
        help="a Ray cluster, or 'auto' (default: $RAY_ADDRESS, or else this machine's cores)",
    )
    add("--help", action="help", help="show this help")
    add("-h", action="help", help=argparse.SUPPRESS)
    add("--version", action="version", version=f"npud-verify {version()}", help="show the version")
    return parser


def _request() -> argparse.Namespace:
    parser = _parser()
    request = parser.parse_intermixed_args()
    if request.jobs < 1:
        parser.error("--jobs must be 1 or more")
    if not 0 < request.timeout <= _MAX_TIMEOUT_SECONDS:
        parser.error(f"--timeout must be above 0, and at most {_MAX_TIMEOUT_SECONDS}")
    if request.address and not importlib.util.find_spec("ray"):
        parser.error("a cluster needs Ray: pip install 'npud[ray]'")
    return request


def _judge(request: argparse.Namespace) -> Generator[Verdict, None, None]:
    if request.address:
        from npud.verify import cluster

        given = {
            name: vars(request)[name] for name in ("soc", "toolchain", "rtol", "atol", "timeout")
        }
        flags = [f"--{name}={value}" for name, value in given.items() if value is not None]
        yield from cluster.run(request.task, request.candidates, flags, request.address)
        return
    for setting, name in ((settings.SOC, request.soc), (settings.TOOLCHAIN, request.toolchain)):
        if name:
            os.environ[setting.name] = name
    from npud.verify import local

    is_standard = request.rtol is None and request.atol is None
    tolerance = None if is_standard else (request.rtol or 0, request.atol or 0)
    yield from local.run(request.task, request.candidates, tolerance, request.jobs, request.timeout)


def _answers(request: argparse.Namespace) -> Generator[Verdict, None, None]:
    """One for each candidate, whatever happens."""
    left = len(request.candidates)
    try:
        for answer in _judge(request):
            left -= 1
            yield answer
    except KeyboardInterrupt:
        yield from [verdict.make("cancelled", "npud-verify was interrupted")] * left
    except (ImportError, OSError, ValueError) as error:
        yield from [verdict.make("unavailable", str(error))] * left


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    request = _request()
    for stop in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(stop) is not signal.SIG_IGN:  # as under nohup
            signal.signal(stop, signal.default_int_handler)
    exit_code = 0
    for answer, candidate in zip(_answers(request), request.candidates, strict=True):
        named = answer | {"candidate": str(candidate)}
        print(verdict.as_json(named) if request.json else verdict.as_text(named), flush=True)
        exit_code = exit_code or verdict.EXIT_CODES[answer["status"]]
    return exit_code
