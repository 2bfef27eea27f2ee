"""What a kind of mistake is."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from misstep.features.program.edit import Edit, Splices, apply
from misstep.pipelines.corpus.starter.catalogue import Task
from misstep.pipelines.corpus.starter.patterns import Rule
from misstep.pipelines.corpus.starter.source import ParsedSource


@dataclass(frozen=True)
class Context:
    """What a mistake may draw on besides the program."""

    task: Task
    course: Sequence[Task]
    rng: random.Random


Finder = Callable[[ParsedSource, Context], Iterator[Splices]]


@dataclass(frozen=True)
class Mistake:
    """`find` gives every way to make the mistake in a program. `uses` is about how often a full build tries it."""

    name: str
    uses: int
    find: Finder

    def edits(self, source: ParsedSource, context: Context) -> list[Edit]:
        """The ways to make the mistake that do change the program."""
        edits = [Edit(splices, why=self.name) for splices in self.find(source, context)]
        return [edit for edit in edits if apply(source.text, [edit]) != source.text]


def mistake(uses: int) -> Callable[[Finder], Mistake]:
    """Makes a finder into a kind of mistake, named after the function."""
    return lambda find: Mistake(find.__name__.replace("_", "-"), uses, find)


def by_rules(name: str, uses: int, rules: Sequence[str]) -> Mistake:
    """A kind of mistake that is made by rewrite rules alone."""
    parsed = [Rule(rule) for rule in rules]
    return Mistake(name, uses, lambda source, _: (splices for rule in parsed for splices in rule.rewrites(source)))
