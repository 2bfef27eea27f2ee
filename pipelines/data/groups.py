"""Tells a column that groups problems from one that groups or names students, such as a lab group."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

from misstep.pipelines.data.columns import squashed
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.options import ReadOptions


def without_class_groups(dataset: Dataset, header: str, options: ReadOptions) -> Dataset:
    """Empty the `group` column if it groups students: it would join unrelated problems into one."""
    if not header:
        return dataset
    groups, students = dataset.column("group"), dataset.column("student")
    contexts = zip(*map(dataset.column, ("problem", "statement", "reference")), strict=True)
    problems = [problem or statement or reference for problem, statement, reference in contexts]
    groups_per_problem = _partners(problems, groups)
    is_vague = squashed(header) == "group" and "group" not in options.columns
    if 2 * sum(count for count in groups_per_problem if count > 1) > sum(groups_per_problem):
        why = "it does not keep each problem in one group"
    elif is_vague and _follows_students(groups, students, problems):
        why = f"it seems to group students; if it groups problems, say --column group={header.strip()}"
    else:
        return dataset
    note = f"The group column was ignored ({header.strip()!r}), since {why}."
    return replace(dataset.with_column("group", [""] * len(groups)), notes=(*dataset.notes, note))


def without_students_as_lessons(dataset: Dataset) -> Dataset:
    """Empty the `lesson` column if most of its values belong to one student each: they may be students' names."""
    students_per_lesson = _partners(dataset.column("lesson"), dataset.column("student"))
    if 2 * students_per_lesson.count(1) <= len(students_per_lesson):
        return dataset
    return dataset.with_column("lesson", [""] * dataset.row_count)


def _follows_students(groups: list[str], students: list[str], problems: list[str]) -> bool:
    """Whether each student keeps to one group, whatever problem they answer."""
    if set(_partners(students, groups)) != {1}:
        return False
    return not any(problems) or max(_partners(students, problems), default=0) > 1


def _partners(keys: Iterable[Hashable], values: Iterable[Hashable]) -> list[int]:
    """For each key, how many different values it is seen with. Empty cells do not count."""
    pairs = {(key, value) for key, value in zip(keys, values, strict=True) if key and value}
    return list(Counter(key for key, _ in pairs).values())
