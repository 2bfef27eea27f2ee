"""Which rules may remove which exception."""

from misstep.features.edits import input_repairs, name_repairs, value_repairs
from misstep.features.edits.draft import Rule

_OF_NAMES = (name_repairs.undefined_name,)
_OF_FILES = (input_repairs.files,)
RULES_BY_EXCEPTION: dict[str, tuple[Rule, ...]] = {
    "NameError": _OF_NAMES,
    "UnboundLocalError": _OF_NAMES,
    "RecursionError": (name_repairs.builtin_redefined,),
    "ModuleNotFoundError": (name_repairs.wrong_import,),
    "ImportError": (name_repairs.wrong_import,),
    "TypeError": (
        name_repairs.builtin_shadowed,
        name_repairs.builtin_for_variable,
        name_repairs.wrong_parameters,
        value_repairs.conversions,
        value_repairs.counting,
        value_repairs.brackets,
        value_repairs.containers,
        input_repairs.read_like_reference,
    ),
    "AttributeError": (
        value_repairs.wrong_attribute,
        name_repairs.builtin_for_variable,
        value_repairs.containers,
        value_repairs.brackets,
        input_repairs.read_like_reference,
    ),
    "IndexError": (
        value_repairs.index_too_far,
        value_repairs.containers,
        input_repairs.separators,
        input_repairs.read_like_reference,
    ),
    "KeyError": (value_repairs.missing_key, value_repairs.containers),
    "ValueError": (
        value_repairs.counting,
        input_repairs.unreadable_value,
        input_repairs.read_like_reference,
        *_OF_FILES,
    ),
    "EOFError": (input_repairs.extra_read, input_repairs.read_like_reference),
    "SyntaxError": (input_repairs.needless_eval, input_repairs.read_like_reference),
    "FileNotFoundError": _OF_FILES,
    "UnsupportedOperation": _OF_FILES,
}
