"""Small edits that may remove an exception."""

from collections.abc import Callable, Iterator
from itertools import islice

from misstep.features.program.edit import Edit, apply
from misstep.features.program.program import parse
from misstep.features.repair.edits import input_repairs, name_repairs, value_repairs
from misstep.features.repair.edits.site import FailureSite

_MOST_EDITS_TRIED = 40
_BY_EXCEPTION: dict[str, Callable[[FailureSite], Iterator[Edit]]] = {
    "NameError": name_repairs.undefined_name,
    "UnboundLocalError": name_repairs.unassigned_variable,
    "RecursionError": name_repairs.builtin_redefined,
    "ModuleNotFoundError": name_repairs.misspelt_module,
    "TypeError": value_repairs.wrong_type,
    "AttributeError": value_repairs.wrong_attribute,
    "IndexError": value_repairs.index_too_far,
    "KeyError": value_repairs.missing_key,
    "ValueError": input_repairs.unreadable_value,
    "EOFError": input_repairs.extra_read,
    "SyntaxError": input_repairs.needless_eval,
}


def repairs(site: FailureSite, exception: str | None) -> Iterator[Edit]:
    """Edits that may remove the exception, likeliest first. Each gives a different program, which compiles."""
    if exception not in _BY_EXCEPTION:
        return
    tried = {site.program.source}
    for edit in islice(_BY_EXCEPTION[exception](site), _MOST_EDITS_TRIED):
        source = apply(site.program.source, [edit])
        if source not in tried and parse(source).tree:
            yield edit
        tried.add(source)
