"""Finds the extractors that a command line names."""

import pkgutil
from collections.abc import Sequence

from misstep.features.program.errors import InputError
from misstep.pipelines.model.families import BUILT_IN
from misstep.pipelines.training.extractors import Extractor


def import_extractors(names: Sequence[str]) -> list[Extractor]:
    """An instance of each MODULE:CLASS. The working folder is not searched, as it may hold students' files."""
    extractors, taken = [], set(BUILT_IN)
    for name in names:
        try:
            kind = pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(
                f"Cannot import the extractor {name} ({error}); write MODULE:CLASS, as in my_features:Loops, and put "
                "the module's folder on PYTHONPATH."
            ) from error
        if not (isinstance(kind, type) and issubclass(kind, Extractor)):
            raise InputError(f"{name} is no subclass of misstep.pipelines.Extractor; write MODULE:CLASS.")
        if kind.family in taken:
            raise InputError(f"The family {kind.family!r} of {name} is taken; give it a `family` of its own.")
        taken.add(kind.family)
        extractors.append(kind())
    return extractors
