"""From a data set to its overview."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.overview import grouping
from misstep.pipelines.overview.attempts import (
    StudentAttempt,
    by_problem,
    outcomes,
    plain_statement,
    problem_name,
    reach,
    still_stuck,
    students_of,
)
from misstep.pipelines.overview.concepts import concept_of, concepts_of
from misstep.pipelines.overview.course import AssessedCourse
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import Lookups, Overview, ProblemSummary
from misstep.pipelines.overview.witnesses import Witnesses
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.progress import left_out

_COMMONEST = 6
# The page's size follows the number of mistakes shown, so each problem shows fewer when there are many.
_MISTAKES_IN_ALL = 1200
_FEWEST_MISTAKES, _MOST_MISTAKES = 2, 12


def summarise(course: AssessedCourse, model_name: str, *, names: bool = False) -> Overview:
    dataset, assessments = course.in_python()
    attempts = by_problem(dataset, assessments)
    everything = [attempt for some in attempts.values() for attempt in some]
    quoter = Quoter(dataset, names)
    shown = min(max(_MISTAKES_IN_ALL // len(attempts), _FEWEST_MISTAKES), _MOST_MISTAKES)
    attempts = dict(sorted(attempts.items(), key=lambda item: _most_stuck_first(item[1])))
    problems = [_problem(dataset, *key, some, quoter, shown, course.witnesses) for key, some in attempts.items()]
    failing = [attempt for attempt in everything if attempt.assessment.fault]
    is_one_file = len(everything) == 1 and is_program_name(everything[0].id)
    return Overview(
        name="One program" if is_one_file and not names else quoter.text(dataset.name),
        synthetic=dataset.synthetic,
        everyone=reach(everything),
        failing=len(failing),
        strict=sum(problem.strict for problem in problems),
        not_judged=sum(bool(attempt.assessment.gap) for attempt in everything),
        engines=tuple(sorted({attempt.assessment.engine for attempt in everything} - {""})),
        outcomes=outcomes(everything),
        concepts=concepts_of(list(attempts.values())),
        without_concept=sum(not concept_of(attempt) for attempt in failing),
        problems=tuple(problems),
        commonest=_commonest(problems),
        flagged=_flagged_positions(problems),
        model=f"{quoter.text(model_name)}, with {course.model_evidence} evidence" if course.model_evidence else None,
        gaps=tuple(gaps_in(dataset, course.engine)),
        notes=tuple(quoter.text(note, 1000) for note in _notes(dataset, names)),
        shows_names=names,
    )


def _most_stuck_first(attempts: Sequence[StudentAttempt]) -> tuple[int, int]:
    passed = students_of(attempt for attempt in attempts if attempt.assessment.passed)
    return -students_of(still_stuck(attempts)), passed - students_of(attempts)


def _problem(
    dataset: Dataset,
    key: str,
    statement: str,
    attempts: Sequence[StudentAttempt],
    quoter: Quoter,
    shown: int,
    all_witnesses: Mapping[str, Witnesses],
) -> ProblemSummary:
    groups = grouping.grouped(attempts)
    passes = [attempt for attempt in attempts if attempt.assessment.passed]
    strict = [group for group in groups if group[0].fault.strict]
    real = groups[: len(groups) - len(strict)]
    gaps = Counter(quoter.text(attempt.assessment.gap) for attempt in attempts if attempt.assessment.gap)
    name = problem_name(dataset, key, statement)
    is_one_problem = bool(name)
    witnesses = all_witnesses.get(key, Witnesses())
    no_student_passes = is_one_problem and not passes and not gaps
    return ProblemSummary(
        name=quoter.text(name or "No problem named", 60),
        statement=quoter.text(plain_statement(statement)),
        tried=reach(attempts),
        passed=students_of(passes),
        relapsed=len({a.student for a in passes} & {a.student for a in still_stuck(attempts)}),
        not_judged=tuple(gaps.most_common()),
        strict=sum(map(len, strict)),
        comparisons=max((attempt.assessment.comparisons for attempt in attempts), key=len),
        outcomes=outcomes(attempts),
        mistakes=tuple(grouping.mistake(group, quoter) for group in (*real[:shown], *strict)),
        other_mistakes=len(real[shown:]),
        nobody_passes=no_student_passes and not witnesses.reference.passed,
        only_reference_passes=no_student_passes and witnesses.reference.passed,
        mismatch=grouping.shared_mismatch(attempts, quoter, witnesses) if is_one_problem else None,
        lookups=_lookups([attempt for attempt in passes if attempt.assessment.looks_up], quoter),
    )


def _lookups(attempts: Sequence[StudentAttempt], quoter: Quoter) -> Lookups | None:
    if not attempts:
        return None
    example = quoter.example(min(attempts, key=lambda attempt: len(attempt.code)), None, grouping.EXAMPLE_LINES)
    return Lookups(reach(attempts), outcomes(attempts), example, quoter.names(attempts))


def _commonest(problems: Sequence[ProblemSummary]) -> tuple[tuple[int, int], ...]:
    ranks = {
        (p, m): (-mistake.reach.students, -(mistake.reach.stuck or 0), mistake.assorted)
        for p, problem in enumerate(problems)
        for m, mistake in enumerate(problem.mistakes)
        if not mistake.strict
    }
    # What was left over is no one mistake, so it only fills the list up.
    chosen = sorted(ranks, key=lambda at: (ranks[at][-1], ranks[at]))[:_COMMONEST]
    return tuple(sorted(chosen, key=ranks.__getitem__))


def _flagged_positions(problems: Sequence[ProblemSummary]) -> tuple[int, ...]:
    """The positions of the problems that have a flag, with the one that concerns the most students first."""
    students = [_students_flagged(problem) for problem in problems]
    flagged = [position for position, count in enumerate(students) if count]
    return tuple(sorted(flagged, key=lambda position: -students[position]))


def _students_flagged(problem: ProblemSummary) -> int:
    """How many students the problem's widest flag concerns."""
    counts = [flag.reach.students for flag in (problem.mismatch, problem.lookups) if flag]
    if problem.nobody_passes:
        counts.append(problem.tried.students)
    return max(counts, default=0)


def gaps_in(dataset: Dataset, engine: EngineChoice) -> Iterator[str]:
    frame = dataset.frame

    def lacking(missing: int, what: str) -> str:
        return f"The data gives no {what}s" if missing == len(frame) else f"{missing:,} of the rows give no {what}"

    if nameless := int((frame["student"] == "").sum()):
        yield f"{lacking(nameless, 'student')}, so each of those submissions counts by itself, and none as still stuck."
    if missing := int((frame["problem"] == "").sum()):
        yield f"{lacking(missing, 'problem')}, so those submissions are taken as one problem unless statements differ."
    if nameless < len(frame) and (missing := int((frame["time"] == "").sum())):
        yield f"{lacking(missing, 'time')}, so the order of the rows says which submission is the latest."
    tested = [key for key, problem in dataset.problems.items() if problem.has_tests]
    unjudged = [key for key, problem in dataset.problems.items() if problem.unjudged]  # a note says why
    if missing := int((~frame["problem"].isin(tested + unjudged)).sum()):
        yield f"{lacking(missing, 'test')}, so failing inputs may be missing; give the tests with --problems."
    if tested and (obstacle := engine.obstacle()):
        yield f"No test was run. {obstacle}"


def _notes(dataset: Dataset, names: bool) -> Iterator[str]:
    yield from left_out(dataset.skipped)
    # A refusal lists ids and paths, whose names the rows that were kept do not give away.
    yield from (note for note in dataset.notes if names or not note.startswith("Refused because"))
