"""From a table's rows to ours: the columns picked, the rows chosen, and what must not be kept taken out."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, tee

from misstep.features.program.errors import InputError
from misstep.features.program.program import is_too_deep
from misstep.pipelines.data import limits
from misstep.pipelines.data.cells import is_day_first, iso_time, tidied, true_or_false
from misstep.pipelines.data.columns import HEADERS, listed, positions, squashed
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.file_problems import FileProblems, names_of_file
from misstep.pipelines.data.matching import ProblemFinder, folded
from misstep.pipelines.data.moodle import unwrapped_answer
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.outcomes import PLATFORM_FAILED, Outcome, blames_the_template, read_outcome
from misstep.pipelines.data.privacy import Pseudonyms
from misstep.pipelines.data.sources import SPLITS
from misstep.pipelines.data.tables import Skip, Table

_EMPTY = dict.fromkeys(HEADERS, "")
_TIDIED = ("problem", "problem_name", "group", "student", "label", "errors", "split", "time", "source", "lesson")
_REPEATING = ("problem", "group", "statement", "reference", "starter", "label", "source", "lesson")
_LONGEST_NAME = 80
_ROWS_AHEAD = 20_000


@dataclass(slots=True)
class SubmissionRow:
    """A row in our columns, whose label is still as it was typed."""

    values: dict[str, str]
    outcome: Outcome
    label_header: str
    cells: list[str]
    """The row as it was in its table."""


class RowReader:
    """Reads the tables of one source, and remembers what the user should be told about them."""

    def __init__(
        self,
        problems: Mapping[str, Problem],
        options: ReadOptions,
        *,
        keep_all: bool = False,
        notes: Iterable[str] = (),
    ) -> None:
        self.problems = problems
        self.pseudonyms = Pseudonyms()
        self.matched = self.unmatched = 0
        self.count = 0
        self._options = options
        self._keep_all = keep_all
        self._finder = ProblemFinder(problems)
        self._questions = {folded(question): question for question in options.questions}
        self._questions_seen: set[str] = set()
        self._questions_found: set[str] = set()
        self._notes = {note: note for note in notes}
        self._day_first: bool | None = None

    def layout(self, table: Table) -> dict[str, int]:
        return positions(table.header, self._options.columns if table.columns is None else table.columns, table.origin)

    def records(self, table: Table) -> Iterator[SubmissionRow | Skip]:
        layout = self.layout(table)
        headers = {name: table.header[position] for name, position in layout.items()}
        rows = iter(table.rows)
        if "time" in layout:
            rows, ahead = tee(rows)
            times = (row[layout["time"]] for row in islice(ahead, _ROWS_AHEAD) if not isinstance(row, Skip))
            self._day_first = is_day_first(times)
            del ahead, times  # or every row would be kept for them
        pairs = FileProblems(self.problems, layout).settled(rows) if table.of_files else ((row, "") for row in rows)
        for row, guess in pairs:
            self.count += 1
            if isinstance(row, Skip):
                yield row
                continue
            values = _EMPTY | {name: row[position] for name, position in layout.items()}
            for name in _TIDIED:
                values[name] = tidied(values[name])
            values["id"] = values["id"].strip() or str(self.count)
            values["code"] = unwrapped_answer(values["code"])
            if guess:
                values["problem_name"], values["problem"] = guess, ""
                self._notes[values["id"]] = f"Taken as an answer to {guess}, by its name or its code: {values['id']}."
            yield self._refusal(values) or self._record(values, row, table, headers)

    def take_notes(self) -> list[str]:
        """What was noticed since the last call."""
        notes, self._notes = list(self._notes.values()), {}
        return notes

    def absent_questions(self) -> list[str]:
        """The chosen questions that no row so far belongs to."""
        return [question for key, question in self._questions.items() if key not in self._questions_found]

    def check_questions(self, origin: str) -> None:
        if absent := self.absent_questions():
            known = listed(sorted(self._questions_seen - {""}))
            raise InputError(f"{origin} has no question {absent[0]!r}; choose from {known}.")

    def _refusal(self, values: dict[str, str]) -> Skip | None:
        if not self._keep_all:
            if len(values["code"]) > limits.PROGRAM_CHARACTERS:
                return Skip(limits.LONG_PROGRAM, values["id"][:200])
            if is_too_deep(values["code"]):
                return Skip(limits.DEEP_PROGRAM, values["id"][:200])
            if max(map(len, values.values())) > limits.CELL_CHARACTERS:
                return Skip(limits.LONG_CELL, values["id"][:200])
        return None

    def _record(
        self, values: dict[str, str], row: list[str], table: Table, headers: dict[str, str]
    ) -> SubmissionRow | Skip:
        names = self._names_of_problem(values, table)
        if table.of_files and len({self._finder.find([name]) for name in names[:2]} - {""}) > 1:
            return Skip("its name and its folder's are those of two problems", values["id"][:200])
        key = self._finder.find(names)
        values["problem"] = key or values["problem"] or ("" if table.of_files else next(iter(names), ""))
        if not self._is_chosen_question(values["problem"], names):
            return Skip("another question was chosen")
        values["time"] = self._time(values, table.origin)
        if not self._is_in_period(values["time"]):
            return Skip("outside the chosen dates" if values["time"] else "no date")
        outcome = read_outcome(values["judge_output"])
        if not values["label"] and blames_the_template(outcome, values["code"]):
            outcome = Outcome("", platform_failed=True, precheck=outcome.precheck)
        if outcome.precheck and not self._options.prechecks:
            outcome = replace(outcome, label="")  # it ran only some of the tests
        if values["status"].strip() in PLATFORM_FAILED and squashed(headers.get("label", "")) == "allerrortype2":
            outcome = replace(outcome, platform_failed=True)  # PyMETA repeats the outcome's status in a column
        if key:
            values["group"] = values["group"] or self.problems[key].group
            if (template := self.problems[key].reference_template) and values["code"].strip() == template:
                values["code"] = self.problems[key].exercise.reference
        self.matched += bool(key)
        self.unmatched += not key
        is_id = bool(values["student"]) and squashed(headers["student"]).endswith("id")
        in_parts = f"{values['first_name'].strip()} {values['last_name'].strip()}".strip()
        full_name = in_parts or values["student_name"].strip()
        values["student"] = self.pseudonyms.of(values["student"] or in_parts, full_name, is_id=is_id)
        values["judge_output"] = outcome.text
        values["split"] = SPLITS.get(values["split"].lower(), values["split"]) or table.split
        values["passed"] = true_or_false(values["passed"])
        for name in _REPEATING:
            values[name] = _shared(values[name])
        return SubmissionRow(values, outcome, headers.get("label", ""), row)

    def _names_of_problem(self, values: dict[str, str], table: Table) -> list[str]:
        """What the row's problem may be called, best first."""
        if table.of_files:
            if values["problem_name"] in self.problems:
                return [values["problem_name"]]
            names = names_of_file(self._finder, values["problem_name"], values["problem"])
            if not names or self._finder.find(names) or not (only := self._default_problem()):
                return names
            self._notes["problem"] = f"Programs whose path names no problem were taken as answers to {only[0]}."
            return only
        if names := [name for name in (values["problem"], values["problem_name"]) if name]:
            return names
        # A column called "question" may hold a name such as Q1 rather than a statement.
        name = values["statement"].strip()
        return [tidied(name)] if 0 < len(name) <= _LONGEST_NAME and "\n" not in name else self._default_problem()

    def _default_problem(self) -> list[str]:
        """For a row that names none: the only problem that was given or chosen."""
        for names in (self._options.questions, self.problems):
            if len(names) == 1 and self._finder.find(list(names)):
                return list(names)
        return []

    def _is_chosen_question(self, problem: str, names: list[str]) -> bool:
        if not self._questions:
            return True
        aliases = self.problems[problem].aliases if problem in self.problems else ()
        found = self._questions.keys() & map(folded, (problem, *names, *aliases))
        self._questions_seen.add(problem)
        self._questions_found |= found
        return bool(found)

    def _time(self, values: dict[str, str], origin: str) -> str:
        time = iso_time(values["time"], self._day_first) if values["time"] else ""
        if time is None and (self._options.since or self._options.until):
            raise InputError(
                f"{origin} gives row {values['id']} the time {values['time'][:40]!r}, which is unclear; "
                "write dates as 2024-01-31 to choose rows by them."
            )
        if time is None:
            note = f"Times such as {values['time'][:40]!r} were not read; write them as 2024-01-31."
            self._notes.setdefault("time", note)
        return time or ""

    def _is_in_period(self, time: str) -> bool:
        since, until = self._options.since, self._options.until
        if not (since or until):
            return True
        return bool(time) and str(since or "")[:10] <= time[:10] <= str(until or "9999-12-31")[:10]


@lru_cache(maxsize=8192)
def _shared(text: str) -> str:
    """One copy of a text that many rows repeat. `sys.intern` would keep every text for ever on Python 3.12."""
    return text
