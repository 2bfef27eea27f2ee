"""Chooses the programs that a problem's tests are learnt from, since running them is most of the cost."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

MOST_PROGRAMS = 64


def varied_sample(kinds: Sequence[Hashable], students: Sequence[str]) -> dict[int, int]:
    """The positions of at most MOST_PROGRAMS programs, each with how many programs of its kind it stands for.

    A kind gets places in proportion to the square root of its size. So rare mistakes are there to be explained, while
    the weights keep each kind's true share. Within a kind, every student has a turn before any has another.
    """
    members: defaultdict[Hashable, list[tuple[int, int, int]]] = defaultdict(list)
    turns = Counter[tuple[Hashable, str]]()
    for position, (kind, student) in enumerate(zip(kinds, students, strict=True)):
        turns[kind, student] += 1
        members[kind].append((turns[kind, student], _scrambled(position), position))
    queues = [[position for *_, position in sorted(own)] for own in members.values()]
    claims = [
        (place / len(queue) ** 0.5, -len(queue), number)
        for number, queue in enumerate(queues)
        for place in range(len(queue))
    ]
    weights: dict[int, int] = {}
    for number, places in Counter(number for *_, number in sorted(claims)[:MOST_PROGRAMS]).items():
        each, left_over = divmod(len(queues[number]), places)
        weights |= {position: each + (place < left_over) for place, position in enumerate(queues[number][:places])}
    return dict(sorted(weights.items()))


def _scrambled(position: int) -> int:
    """Rows often come in order of time, and the first attempts are not like the last."""
    return zlib.crc32(str(position).encode())
