"""Source that runs inside Monty around a program: it gives the inputs, counts the steps and reports each run.

Monty parses all of it for every program, so a part is sent only when it is needed. Our own names start with `_m_`.
"""

from collections.abc import Set

from misstep.features.engines.cpython.inside.protocol import LONGEST_MESSAGE
from misstep.features.engines.monty.session import FIELD, OUT_OF_STEPS, RECORD
from misstep.features.engines.transcript import PRINTED, PROMPT, RETURNED, TEST_PRINT, TYPED

EOF_STAND_IN = "NotADirectoryError"
"""Monty has no EOFError and no subclasses of exceptions, so one that a program cannot otherwise meet plays its part."""
_END_OF_TYPED = f"\n{PRINTED}"

# `_m_fuel` gives one true value for each step allowed, then raises for ever, so that no handler can carry on.
_DRIVER = f"""\
from itertools import chain as _m_chain, compress as _m_paced, repeat as _m_repeat
_m_next = next
_m_print = print
EOFError = {EOF_STAND_IN}
def _m_stop(_):
    global _m_stuck
    _m_stuck = True
    raise KeyboardInterrupt
def input(prompt='', /):
    if prompt != '':
        print({PROMPT!r}, prompt, sep='', end={PRINTED!r})
    if not _m_lines:
        raise EOFError('EOF when reading a line')
    print({TYPED!r}, _m_lines[-1], sep='', end={_END_OF_TYPED!r})
    return _m_lines.pop()
def _m_trace(number, most):
    global _m_lines, _m_steps, _m_fuel, _m_stuck, _m_hits, _m_log, _m_load, _m_supplies
    lines, call, limit, _m_supplies = _m_jobs[number]
    limit, _m_load = min(limit, most), 0
    _m_lines, _m_steps, _m_stuck, _m_hits, _m_log = lines[::-1], iter(range(1, limit)), False, set(), []
    _m_fuel = _m_chain(_m_steps, map(_m_stop, _m_repeat(0)))
    _m_main(call)
def _m_run(budget, stop_at_crash, stop_if_first_raises):
    for number in range(len(_m_jobs)):
        end = message = ''
        try:
            _m_trace(number, 10 ** 9)
        except BaseException as error:
            end, message = type(error).__name__, str(error)[:{LONGEST_MESSAGE}]
        steps = next(_m_steps, _m_jobs[number][2])
        print({RECORD!r} + ({OUT_OF_STEPS!r} if _m_stuck else end), message, steps, len(_m_lines), _m_hits or '',
              '\\n'.join(_m_log), sep={FIELD!r}, end={RECORD!r})
        budget -= steps + _m_load
        if budget < 0 or (stop_at_crash and (end or _m_stuck)):
            break
        if stop_if_first_raises and number == 0 and end and not _m_stuck:
            break
"""

_PARTS = {
    TEST_PRINT: f"""\
def {TEST_PRINT}(*values, **options):
    print(end={RETURNED!r})
    print(*values, **options)
    print(end={PRINTED!r})
""",
    # While inputs are being made up, each place that reads takes from its own supply, and what it took is logged.
    "_m_reader": f"""\
def _m_reader(place, end):
    def read(prompt=''):
        if prompt != '' and not end:
            print({PROMPT!r}, prompt, sep='', end={PRINTED!r})
        supply = _m_supplies[place]
        if len(_m_log) >= 40:
            raise EOFError('EOF when reading a line')
        _m_log.append(supply[len(_m_log) % len(supply)])
        if not end:
            print({TYPED!r}, _m_log[-1], sep='', end={_END_OF_TYPED!r})
        return _m_log[-1] + end
    return read
""",
    # Building a large table takes no steps, but it must count, or it would be built again for every input.
    "_m_weighed": """\
def _m_weighed(size):
    global _m_load
    _m_load += size // 40 if type(size) is int else len(size) // 2 if type(size) is range else 0
    if _m_load > 100_000:
        _m_stop(None)
    return size
""",
}


def driver_for(words: Set[str]) -> str:
    """With the parts that code with these words needs."""
    return _DRIVER + "".join(source for name, source in _PARTS.items() if name in words)
