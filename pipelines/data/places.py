"""Where a student finds a line of a program that was made of a notebook, or of several files."""

import re

from misstep.features.program.several_files import files_in
from misstep.pipelines.data.notebooks import cells_of_lines

Part = int | str
"""The number of a notebook's cell, or the name of a file."""
Places = dict[int, tuple[Part, int]]


def line_places(code: str) -> Places:
    """For each of the student's lines, its part and its number in that part. Empty for an ordinary program."""
    places: Places = {}
    for file in files_in(code):
        if cells := cells_of_lines(file.text):
            places |= {file.offset + line: place for line, place in cells.items()}
        elif file.name:
            count = file.text.removesuffix("\n").count("\n") + 1
            places |= {file.offset + line: (file.name, line) for line in range(1, count + 1)}
    return places


def part_name(part: Part) -> str:
    return f"cell {part}" if isinstance(part, int) else part


def with_places(sentence: str, places: Places) -> str:
    """The sentence with "line 12" as "cell 3, line 2" or "cart.py, line 2", except in what it quotes."""

    def placed(match: re.Match[str]) -> str:
        place = places.get(int(match[1] or 0))
        return f"{part_name(place[0])}, line {place[1]}" if place else match[0]

    return re.sub(r"""`[^`]*`|"[^"]*"|(?<!\w)'[^']*'|\bline (\d{1,6})\b""", placed, sentence) if places else sentence
