"""The WebAssembly guest. This module is imported once, as the snapshot is made; each run starts from a copy of that."""

import gc
import importlib
import marshal
import os
import random
import shutil
import sys
from contextlib import suppress
from typing import Any, NoReturn

import wit_world

from ..apart.program_side import ProgramHarness
from ..counted import CountedHarness
from ..harness import Harness, hide_frames, open_streams, prepare_interpreter
from ..protocol import PROGRAM_ALONE, PROGRAM_UNDER_TEST, TESTS
from ..scratch import PROGRAM, STDIN
from ..system import restore_stdout, set_timer
from ..unit_tests import UnitTestHarness, load_pytest
from .like_native import behave_like

_SCRATCH = "/scratch"
_HARNESSES = {PROGRAM_ALONE: Harness, PROGRAM_UNDER_TEST: ProgramHarness, TESTS: UnitTestHarness}
# Any other module is compiled anew in each run that imports it.
_PRELOADED = (
    "_strptime array calendar cmath csv dataclasses datetime decimal encodings.gbk encodings.latin_1 "
    "encodings.utf_8_sig fractions hashlib queue statistics string unicodedata"
)
_exit = os._exit


class WitWorld(wit_world.WitWorld):
    def run(self, packed: str) -> str:
        """Returns only if the run could not begin, and then says why."""
        try:
            settings, request = marshal.loads(packed.encode("latin-1"))
            harness = _prepared(settings, request)
            report = os.open("/dev/report", os.O_WRONLY)
        except BaseException as error:
            return f"{type(error).__name__} before the program began: {error}"[:500]
        wit_world.begin()
        hide_frames(below=1)
        try:
            harness.run(report)
        finally:
            _exit(0)


def _prepared(settings: dict[str, Any], request: dict[str, Any]) -> Harness | CountedHarness:
    os.chdir(_SCRATCH)
    sys.argv = [PROGRAM]
    random.seed(0)
    behave_like(tuple(settings["version"]))
    harness: Harness | CountedHarness
    if settings["counts_steps"]:  # compiled code differs between versions, so it comes as text
        request["code"] = compile(request["code"], PROGRAM, "exec")
        for holder, part in ((request, "prelude"), *((job, "call") for job in request["jobs"])):
            holder[part] = holder[part] and compile(holder[part], "test.py", "exec")
        harness = CountedHarness(request, settings["time_limit"])
    else:
        harness = _HARNESSES[settings["runs"]](request)
    harness.write_files()
    with suppress(OSError):  # not every disk has links
        os.link(STDIN, "/dev/stdin")
    restore_stdout(1)
    open_streams("stdin", "stdout", "stderr")
    set_timer(settings["time_limit"])
    harness.prepare()
    return harness


def _exit_with_status(status: int) -> NoReturn:
    """WASI tells only success from failure."""
    wit_world.set_status(status % 256)
    _exit(0)


def _prepare_snapshot() -> None:
    # The library can be seen only now. This copy, in the folder being built, is what later runs will find in its place.
    shutil.copytree("/python", "/0/python", copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("__pycache__"))
    for name in _PRELOADED.split():
        importlib.import_module(name)
    os.chdir("/0/empty")
    load_pytest()
    os._exit = _exit_with_status
    sys.path[:] = ["", "/python", "/0"]
    sys.dont_write_bytecode = True
    prepare_interpreter(_SCRATCH, [])
    sys.path_importer_cache.clear()
    gc.collect()
    gc.freeze()


_prepare_snapshot()
