"""Source that runs inside Monty: the driver, and stand-ins for the parts of CPython that Monty lacks.

Monty parses all of it for every program, so a stand-in is sent only when the program's text has its name.
Our own names start with `_m_`.
"""

from collections.abc import Set

from misstep.features.execution.monty.session import FIELD, OUT_OF_STEPS, RECORD
from misstep.features.execution.transcript import PRINTED, PROMPT, RETURNED, TEST_PRINT, TYPED

EOF_STAND_IN = "NotADirectoryError"
"""Monty has no EOFError and no subclasses of exceptions, so one that a program cannot otherwise meet plays its part."""
ABSENT_MODULE = "_m_Absent"
_END_OF_TYPED = f"\n{PRINTED}"

# `_m_fuel` gives one true value for each step allowed, then raises for ever, so that no handler can carry on.
DRIVER = f"""\
from itertools import chain as _m_chain, compress as _m_paced, repeat as _m_repeat, count as _m_count
_m_next = next
_m_print = print
EOFError = {EOF_STAND_IN}
def _m_stop(_):
    global _m_stuck
    _m_stuck = True
    raise KeyboardInterrupt
def input(prompt=''):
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
def _m_run(budget):
    for number in range(len(_m_jobs)):
        end = message = ''
        try:
            _m_trace(number, 10 ** 9)
        except SystemExit:
            pass
        except BaseException as error:
            end, message = type(error).__name__, str(error)[:200]
        steps = next(_m_steps, _m_jobs[number][2])
        print({RECORD!r} + ({OUT_OF_STEPS!r} if _m_stuck else end), message, steps, len(_m_lines), _m_hits or '',
              '\\n'.join(_m_log), sep={FIELD!r}, end={RECORD!r})
        budget -= steps + _m_load
        if budget < 0:
            break
"""

_EXIT = """\
def _m_exit(code=None):
    raise SystemExit
exit = quit = _m_exit
"""

_BUILTINS = {
    "exit": _EXIT,
    "quit": _EXIT,
    TEST_PRINT: f"""\
def {TEST_PRINT}(*values, **options):
    print(end={RETURNED!r})
    print(*values, **options)
    print(end={PRINTED!r})
""",
    "IOError": "IOError = OSError\n",
    # Monty's versions of these three give lists, which would hide the mistake of indexing or printing them.
    "zip": """\
_m_zip = zip
def zip(*items, strict=False):
    return map(lambda *row: row, *items) if items and not strict else iter(_m_zip(*items, strict=strict))
""",
    "enumerate": """\
def enumerate(iterable, start=0):
    return map(lambda *pair: pair, _m_count(start), iterable)
""",
    "reversed": """\
_m_reversed = reversed
def reversed(items):
    return iter(_m_reversed(items))
""",
    # CPython keeps whole numbers in the order of their slots in a table, and beginners come to rely on it.
    "_m_ordered_set": """\
def _m_ordered_set(kind, *arguments):
    items = kind(*arguments)
    if kind is not set or not all([type(item) is int for item in items]):
        return items
    size = 8
    while len(items) * 5 >= (size - 1) * 3:
        size *= 4
    return set(sorted(items, key=lambda item: item % size))
""",
    "_m_delete": """\
def _m_delete(items, key):
    if isinstance(items, (str, tuple, int, set)) or items is None:
        raise TypeError(f"'{type(items).__name__}' object doesn't support item deletion")
    items.pop(key)
""",
    "_m_method": """\
_m_len = len
def _m_method(owner, name, kinds, call):
    if isinstance(owner, type) and owner.__name__ in kinds:
        def unbound(*arguments, **options):
            if not arguments or not isinstance(arguments[0], owner):
                raise TypeError(f"descriptor '{name}' needs a '{owner.__name__}' object")
            return call(*arguments, **options)
        return unbound
    if type(owner).__name__ in kinds:
        return lambda *arguments, **options: call(owner, *arguments, **options)
    return getattr(owner, name)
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
    "_m_seed": "from random import seed as _m_seed\n",
    ABSENT_MODULE: f"class {ABSENT_MODULE}:\n    pass\n",
}

# Each module is a class whose instance stands in for it.
MODULES = {
    "sys": """\
import sys as _m_real_sys
class _m_stdin:
    def readline(self):
        return _m_lines.pop() + '\\n' if _m_lines else ''
    def readlines(self):
        return [self.readline() for _ in range(len(_m_lines))]
    def read(self):
        return ''.join(self.readlines())
    def __iter__(self):
        return iter(self.readline, '')
class _m_stdout:
    def write(self, text):
        print('' + text, end='')
    def flush(self):
        pass
class _m_sys:
    maxsize = 2 ** 63 - 1
    argv = ['main.py']
    stdin = _m_stdin()
    stdout = _m_stdout()
    stderr = _m_real_sys.stderr
    def exit(self, code=None):
        raise SystemExit
    def setrecursionlimit(self, limit):
        pass
""",
    "ast": """\
class _m_ast:
    def literal_eval(self, text):
        try:
            if isinstance(text, str):
                return eval(text, {})
        except NameError:
            pass
        raise ValueError('malformed node or string')
""",
    "string": """\
class _m_string:
    ascii_lowercase = 'abcdefghijklmnopqrstuvwxyz'
    ascii_uppercase = ascii_lowercase.upper()
    ascii_letters = ascii_lowercase + ascii_uppercase
    digits = '0123456789'
    hexdigits = '0123456789abcdefABCDEF'
    whitespace = ' \\t\\n\\r\\x0b\\x0c'
    punctuation = ''.join([chr(code) for code in range(33, 127) if not chr(code).isalnum()])
""",
    "calendar": """\
class _m_calendar:
    def isleap(self, year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
""",
    # A sorted list is a valid heap.
    "heapq": """\
from bisect import insort as _m_insort
class _m_heapq:
    def heapify(self, heap):
        heap.sort()
    def heappush(self, heap, item):
        _m_insort(heap, item)
    def heappop(self, heap):
        return heap.pop(0)
    def heappushpop(self, heap, item):
        _m_insort(heap, item)
        return heap.pop(0)
    def heapreplace(self, heap, item):
        least = heap.pop(0)
        _m_insort(heap, item)
        return least
    def nsmallest(self, n, items, key=None):
        return sorted(items, key=key)[:n]
    def nlargest(self, n, items, key=None):
        return sorted(items, key=key, reverse=True)[:n]
""",
    "operator": """\
class _m_operator:
    def itemgetter(self, *keys):
        return lambda items: items[keys[0]] if len(keys) == 1 else tuple([items[key] for key in keys])
"""
    + "".join(
        f"    def {name}(self, a, b):\n        return a {symbol} b\n"
        for name, symbol in {"add": "+", "sub": "-", "mul": "*", "xor": "^", "eq": "==", "lt": "<", "gt": ">"}.items()
    ),
}


def support_for(words: Set[str]) -> str:
    """The driver, and the stand-ins that code with these words needs."""
    needed = [source for name, source in _BUILTINS.items() if name in words]
    needed += [source for name, source in MODULES.items() if f"_m_{name}" in words]
    return DRIVER + "".join(dict.fromkeys(needed))
