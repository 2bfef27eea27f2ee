"""What a kind of mistake is."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from misstep.pipelines.corpus.starter.catalogue import Task
from misstep.pipelines.corpus.starter.source import Edit, Source


@dataclass(frozen=True)
class Context:
    task: Task
    course: Sequence[Task]
    rng: random.Random


Finder = Callable[[Source, Context], Iterator[Edit]]


@dataclass(frozen=True)
class Mistake:
    """`find` gives every way to make the mistake in a program. `uses` is about how often a full build tries it."""

    name: str
    uses: int
    find: Finder


def mistake(uses: int) -> Callable[[Finder], Mistake]:
    return lambda find: Mistake(find.__name__.replace("_", "-"), uses, find)
