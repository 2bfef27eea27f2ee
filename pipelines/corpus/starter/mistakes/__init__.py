"""The mistakes that beginners make. None names a class of error: only the judge knows what a mistake leads to."""

import tomllib
from pathlib import Path
from types import ModuleType

from misstep.pipelines.corpus.starter.mistakes import names, presentation, structure, text, whole
from misstep.pipelines.corpus.starter.mistakes.kind import Context, Mistake, by_rules

__all__ = ["Context", "Mistake", "all_mistakes", "style_changes"]


def all_mistakes() -> list[Mistake]:
    tables = tomllib.loads(Path(__file__).with_name("rewrites.toml").read_text(encoding="utf-8"))
    found = [by_rules(name, table["uses"], table["rules"]) for name, table in tables.items()]
    return found + _defined_in(names, presentation, structure, text, whole)


def style_changes() -> list[Mistake]:
    """The kinds that are mistakes only to some graders."""
    return _defined_in(presentation)


def _defined_in(*modules: ModuleType) -> list[Mistake]:
    return [value for module in modules for value in vars(module).values() if isinstance(value, Mistake)]
