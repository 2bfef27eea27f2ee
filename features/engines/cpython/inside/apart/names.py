"""What the tests' text says about names: which are the program's to define, and which it may not replace."""

import dis
import re
from collections import Counter
from collections.abc import Iterator
from types import CodeType

from ..errors import BUILTINS
from .stand_ins import is_dunder

globals().update(__builtins__=BUILTINS)

_WORD = re.compile(r"[^\W\d]\w*")
_IMPORT = re.compile(r"^(?:[ \t]|>>>)*(?:from +([\w.]+) +)?import +(\([^)]*\)|[^#;\n]*)", re.MULTILINE)
_DEFINED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_CLASS_IN_USE = re.compile(r"(?<![\w.])(?:(\w+)\.)?(?:\w+\.)*([A-Z]\w*)(?=[(.])")
# As in `assert round(2.5) == 3`: a function that is checked on values that are written out.
_CHECKED = re.compile(r"""(?:assert +|assert\w+\(|>>> )(\w+)\((?:[^\w"'()]|\d|"[^"]*"|'[^']*')+\)""")
_MEANS_SOMETHING_TO_PYTEST = re.compile(r"(?i)test|pytest|set_?up|tear_?down|load_tests")


class Names:
    """`tests` is all their text, doctests included, so it is searched and not parsed. `call` is any part of it that
    shares the program's variables, and `modules` the names by which they import its files.
    """

    def __init__(self, tests: str, call: str, program: str, modules: set[str]) -> None:
        self.in_tests, self.in_program = Counter(_WORD.findall(tests)), set(_WORD.findall(program))
        self.in_both = tuple(sorted(self.in_program & self.in_tests.keys()))
        self.imported_by_program = [
            name for source, names in _IMPORT.findall(program) for name in re.findall(r"[\w.]+", source or names)
        ]
        others = ",".join(names for source, names in _IMPORT.findall(tests) if source.rpartition(".")[2] not in modules)
        imports = [words for words in map(_WORD.findall, others.split(",")) if words and modules.isdisjoint(words)]
        # The tests keep what they check with. A built-in that they check is the program's to write, though.
        self._kept = {words[-1 if "as" in words else 0] for words in imports} | set(_DEFINED.findall(call))
        self._kept |= BUILTINS.keys() - set(_CHECKED.findall(tests))
        self.classes = {name for owner, name in _CLASS_IN_USE.findall(tests) if self._kept.isdisjoint((owner, name))}
        """The program's classes that the tests ask for."""

    def may_join_tests(self, name: str) -> bool:
        """Whether a name of the program's may stand among the tests' own, as after `import *`."""
        is_special = _MEANS_SOMETHING_TO_PYTEST.match(name) and name not in self.in_tests
        return not (name in self._kept or is_special or is_dunder(name))


def globals_in_functions(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL"))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_in_functions(constant)
