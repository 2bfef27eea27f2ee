"""Source that runs inside Monty: the driver, and stand-ins for the parts of CPython that Monty lacks.

Monty parses all of it for every program, so a stand-in is sent only when the program's text has its name.
Our own names start with `_m_`.
"""

from collections.abc import Set

from misstep.features.engines.cpython.inside.protocol import EXITS, LONGEST_MESSAGE
from misstep.features.engines.monty.session import FIELD, OUT_OF_STEPS, RECORD
from misstep.features.engines.transcript import PRINTED, PROMPT, RETURNED, TEST_PRINT, TYPED

EOF_STAND_IN = "NotADirectoryError"
"""Monty has no EOFError and no subclasses of exceptions, so one that a program cannot otherwise meet plays its part."""
ABSENT_MODULE = "_m_Absent"
SET_ORDER = "order of a set"
"""A run's doubts are this, or an exception's name and message that may show a gap in Monty."""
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
    global _m_lines, _m_steps, _m_fuel, _m_stuck, _m_hits, _m_log, _m_load, _m_supplies, _m_doubts
    lines, call, limit, _m_supplies = _m_jobs[number]
    limit, _m_load, _m_doubts = min(limit, most), 0, set()
    _m_lines, _m_steps, _m_stuck, _m_hits, _m_log = lines[::-1], iter(range(1, limit)), False, set(), []
    _m_fuel = _m_chain(_m_steps, map(_m_stop, _m_repeat(0)))
    _m_main(call)
def _m_run(budget, stop_at_crash):
    for number in range(len(_m_jobs)):
        end = message = ''
        try:
            _m_trace(number, 10 ** 9)
        except SystemExit as error:
            if str(error):
                end, message = 'SystemExit', str(error)[:{LONGEST_MESSAGE}]
        except BaseException as error:
            end, message = type(error).__name__, str(error)[:{LONGEST_MESSAGE}]
        steps = next(_m_steps, _m_jobs[number][2])
        print({RECORD!r} + ({OUT_OF_STEPS!r} if _m_stuck else end), message, steps, len(_m_lines), _m_hits or '',
              '\\n'.join(_m_log), *_m_doubts, sep={FIELD!r}, end={RECORD!r})
        budget -= steps + _m_load
        if budget < 0 or (stop_at_crash and (end or _m_stuck)):
            break
"""

_EXIT = f"""\
def _m_exit(code=None):
    if code is None or (isinstance(code, int) and not int(code) % 256):
        raise SystemExit
    raise SystemExit('{EXITS} ' + (str(int(code) % 256) if isinstance(code, int) else '1: ' + str(code)))
exit = quit = _m_exit
"""

_BUILTINS = {
    "exit": _EXIT,
    "quit": _EXIT,
    "_m_sys": _EXIT,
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
    # CPython keeps whole numbers in the order of their slots in a table, and beginners come to rely on it. The order
    # of other items cannot be known here, so the engine tries two orders and sees whether it matters.
    "_m_ordered": f"""\
def _m_table(numbers, size):
    table = [None] * size
    for number in numbers:
        rest = hash(number) % 2 ** 64
        slot = rest % size
        while table[slot] is not None:
            near = [at for at in range(slot, slot + 10) if slot + 10 <= size and table[at] is None]
            rest >>= 5
            slot = near[0] if near else (slot * 5 + 1 + rest) % size
        table[slot] = number
    return [number for number in table if number is not None]
def _m_ordered(items, to_pop=False):
    if type(items) is not set or len(items) < 2:
        return items
    order = list(items)
    if set(map(type, order)) != {{int}}:
        _m_doubts.add({SET_ORDER!r})
        order.sort(key=repr, reverse=_m_backwards)
    elif min(order) >= 0 and max(order) < max(8, len(order) * 5 // 3):
        order.sort()
    else:
        size = 8
        while len(order) >= (full := ((size - 1) * 3 + 4) // 5):
            order[:full] = _m_table(order[:full], size)
            size *= 4
        order = _m_table(order, size)
    if to_pop:  # CPython pops the first item, and Monty the last
        order.reverse()
    if order != list(items):
        items.clear()
        items.update(order)
    return items
""",
    # `part` is a generator expression as a list, which gets its first iterable from the function that it is passed.
    "_m_lazy": """\
def _m_lazy(part):
    sources = []
    part(lambda source: sources.append(iter(source())) or ())
    return _m_chain.from_iterable(map(lambda item: part(lambda _: (item,)), _m_paced(sources[0], _m_fuel)))
""",
    # The two sides of `is`. CPython keeps one copy of each small number and character; Monty compares numbers' values.
    "_m_left": """\
_m_sides = []
def _m_left(value):
    _m_sides.append(value)
    return value
def _m_right(value):
    left = _m_sides.pop()
    if type(left) is type(value) and type(value) in (int, float, str) and left == value:
        if type(value) is str:
            return left if len(value) < 2 and value < chr(256) else value
        if type(value) is float or not -5 <= value <= 256:
            _m_doubts.add('NotImplementedError Monty cannot tell whether two equal numbers are one object')
    return value
""",
    "pow": """\
_m_pow = pow
def pow(base, exp, mod=None):
    if not (type(base) is type(exp) is type(mod) is int and exp < 0 and mod):
        return _m_pow(base, exp, mod)
    a, b, inverse, other = base % abs(mod), abs(mod), 1, 0
    while b:
        a, b, inverse, other = b, a % b, other, inverse - a // b * other
    if a != 1:
        raise ValueError('base is not invertible for the given modulus')
    return _m_pow(inverse, -exp, mod)
""",
    "open": """\
def open(*arguments, **options):
    raise NotImplementedError('Monty has no files')
""",
    # An exception that only Monty raises must not pass unseen because the program catches it.
    "_m_caught": """\
def _m_caught(error):
    if len(_m_doubts) < 20:
        _m_doubts.add(type(error).__name__ + ' ' + str(error)[:200])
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
        _m_exit(code)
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


def support_for(words: Set[str], backwards: bool) -> str:
    """The driver, and the stand-ins that code with these words needs. `backwards` is the order of sets."""
    needed = [source for name, source in _BUILTINS.items() if name in words]
    needed += [source for name, source in MODULES.items() if f"_m_{name}" in words]
    return f"_m_backwards = {backwards}\n" + DRIVER + "".join(dict.fromkeys(needed))
