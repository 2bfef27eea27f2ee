import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from misstep.features.program.program import MAX_REPEATS, Program, is_too_deep

WARNED_OF = {
    "print(1)": 0,
    "x = 1\nprint(x is 1)": 1,
    "assert (1, 'never')\nprint([1] [1, 2], 1 ())": 3,
    "print('\\d')": 0,
}


@pytest.mark.parametrize("action", ["error", "ignore", "always"])
def test_syntax_warnings_are_counted_and_never_shown_whatever_the_filters(action):
    with warnings.catch_warnings(record=True, action=action) as shown:
        before = list(warnings.filters)
        programs = {source: Program(source) for source in WARNED_OF}
        assert warnings.filters == before
    assert {source: program.syntax_warnings for source, program in programs.items()} == WARNED_OF
    assert all(program.tree for program in programs.values())
    assert shown == []


def test_threads_count_their_own_warnings_and_leave_the_filters_alone():
    sources, before, interval = list(WARNED_OF) * 200, list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as threads:
            counts = [program.syntax_warnings for program in threads.map(Program, sources)]
    finally:
        sys.setswitchinterval(interval)
    assert counts == [WARNED_OF[source] for source in sources]
    assert warnings.filters == before


@pytest.mark.parametrize(
    ("write", "named"),
    [
        (lambda count: f"print(f'{'{x}' * count}')", "f-string"),
        (lambda count: f'print(Rf"""{"{x}" * count}""")', "f-string"),
        (lambda count: f"dict({', '.join(f'a{number}=1' for number in range(count))})", "keyword arguments"),
    ],
)
def test_what_cpython_compiles_in_quadratic_time_is_refused(write, named):
    assert Program(write(MAX_REPEATS)).tree
    source = write(MAX_REPEATS + 1)
    assert Program(source).beyond_limits and named in Program(source).failure.message
    assert not is_too_deep(source)


@pytest.mark.parametrize("source", ["print(f'{x}')\n" * (MAX_REPEATS + 1), f"print('f{'{}' * (MAX_REPEATS + 1)}')"])
def test_many_small_f_strings_and_plain_braces_are_not(source):
    assert Program(source).tree
