"""From a data set to its overview."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.overview import grouping
from misstep.pipelines.overview.attempts import (
    StudentAttempt,
    by_problem,
    outcomes,
    problem_name,
    reach,
    still_stuck,
    students_of,
)
from misstep.pipelines.overview.concepts import concept_of, concepts_of
from misstep.pipelines.overview.course import AssessedCourse
from misstep.pipelines.overview.feedback import people_of
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import Lookups, MistakeGroup, Overview, ProblemSummary
from misstep.pipelines.overview.statements import statement_html
from misstep.pipelines.overview.students import roster_of, student_summaries
from misstep.pipelines.overview.symptoms import UNMARKED_LINES
from misstep.pipelines.overview.witnesses import Witnesses
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.progress import left_out

_COMMONEST = 8
# The page's size follows the number of examples. Every mistake has one, and the further ones share what is left.
_EXAMPLES_IN_ALL = 2500
_LONGEST_STATEMENT = 20_000


def summarise(
    course: AssessedCourse, model_name: str, *, names: bool = False, pages: Mapping[str | int, str] | None = None
) -> Overview:
    """`pages` has the address of each student's own page. Those hold names, so they are used only with `names`."""
    dataset, assessments = course.in_python()
    attempts = by_problem(dataset, assessments)
    everything = [attempt for some in attempts.values() for attempt in some]
    quoter = Quoter(dataset, names)
    attempts = dict(sorted(attempts.items(), key=lambda item: _most_stuck_first(item[1])))
    people = people_of(dataset) if names else None
    roster = roster_of(everything, people)
    groups = [grouping.grouped(some) for some in attempts.values()]
    examples = _examples_for_each([len(group.symptoms) for some in groups for group in some])
    problems = [
        _problem(dataset, *key, some, grouping.mistakes(own, quoter, roster, examples), quoter, course.witnesses)
        for (key, some), own in zip(attempts.items(), groups, strict=True)
    ]
    places = {
        attempt.row: (problem, mistake)
        for problem, some in enumerate(groups)
        for mistake, group in enumerate(some)
        for attempt in group.attempts
    }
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
        concepts=concepts_of(failing, places, roster),
        without_concept=sum(not concept_of(attempt) for attempt in failing),
        problems=tuple(problems),
        students=student_summaries(course, list(attempts.values()), places, roster, quoter, people, pages or {}),
        commonest=_commonest(problems),
        flagged=_flagged_positions(problems),
        model=f"{quoter.text(model_name)}, with {course.model_evidence} evidence" if course.model_evidence else None,
        gaps=tuple(gaps_in(dataset, course.engine)),
        notes=tuple(quoter.text(note, 1000) for note in _notes(dataset, names)),
        shows_names=names,
    )


def _examples_for_each(symptoms: Sequence[int]) -> int:
    """The most examples that a mistake may have, given how many symptoms each mistake has."""
    limits = range(1, max(symptoms, default=1) + 1)
    return max(1, bisect_right(limits, _EXAMPLES_IN_ALL, key=lambda most: sum(min(count, most) for count in symptoms)))


def _most_stuck_first(attempts: Sequence[StudentAttempt]) -> tuple[int, int]:
    passed = students_of(attempt for attempt in attempts if attempt.assessment.passed)
    return -students_of(still_stuck(attempts)), passed - students_of(attempts)


def _problem(
    dataset: Dataset,
    key: str,
    statement: str,
    attempts: Sequence[StudentAttempt],
    mistakes: tuple[MistakeGroup, ...],
    quoter: Quoter,
    all_witnesses: Mapping[str, Witnesses],
) -> ProblemSummary:
    passes = [attempt for attempt in attempts if attempt.assessment.passed]
    gaps = Counter(quoter.text(attempt.assessment.gap) for attempt in attempts if attempt.assessment.gap)
    name = problem_name(dataset, key, statement)
    is_one_problem = bool(name)
    witnesses = all_witnesses.get(key, Witnesses())
    no_student_passes = is_one_problem and not passes and not gaps
    return ProblemSummary(
        name=quoter.text(name or "No exercise named"),
        is_named=is_one_problem,
        statement=statement_html(quoter.text(statement, _LONGEST_STATEMENT)),
        tried=reach(attempts),
        passed=students_of(passes),
        relapsed=len({a.student for a in passes} & {a.student for a in still_stuck(attempts)}),
        not_judged=tuple(gaps.most_common()),
        strict=sum(mistake.reach.submissions for mistake in mistakes if mistake.strict),
        comparisons=max((attempt.assessment.comparisons for attempt in attempts), key=len),
        outcomes=outcomes(attempts),
        mistakes=mistakes,
        nobody_passes=no_student_passes and not witnesses.reference.passed,
        only_reference_passes=no_student_passes and witnesses.reference.passed,
        mismatch=grouping.shared_mismatch(attempts, quoter, witnesses) if is_one_problem else None,
        lookups=_lookups([attempt for attempt in passes if attempt.assessment.looks_up], quoter),
    )


def _lookups(attempts: Sequence[StudentAttempt], quoter: Quoter) -> Lookups | None:
    if not attempts:
        return None
    example = quoter.example(min(attempts, key=lambda attempt: len(attempt.code)), None, UNMARKED_LINES)
    return Lookups(reach(attempts), outcomes(attempts), example, quoter.names(attempts))


def _commonest(problems: Sequence[ProblemSummary]) -> tuple[tuple[int, int], ...]:
    """What was left over in a problem is no one mistake, so it has no rank."""
    ranks = {
        (p, m): (-mistake.reach.students, -(mistake.reach.stuck or 0))
        for p, problem in enumerate(problems)
        for m, mistake in enumerate(problem.mistakes)
        if not (mistake.strict or mistake.assorted)
    }
    return tuple(sorted(ranks, key=ranks.__getitem__)[:_COMMONEST])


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
    has_repeats = frame[frame["student"] != ""].duplicated(["student", "problem"]).any()
    if has_repeats and (missing := int((frame["time"] == "").sum())):
        yield f"{lacking(missing, 'time')}, so the order of the rows says which submission is the latest."
    tested = [key for key, problem in dataset.problems.items() if problem.has_tests]
    unjudged = [key for key, problem in dataset.problems.items() if problem.unjudged]  # a note says why
    if missing := int((~frame["problem"].isin(tested + unjudged)).sum()):
        yield f"{lacking(missing, 'test')}, so failing inputs may be missing; give the tests with --problems."
    if tested and (obstacle := engine.obstacle()):
        yield f"No test was run. {obstacle}"


def _notes(dataset: Dataset, names: bool) -> Iterator[str]:
    yield from left_out(dataset.skipped)
    if names:
        yield from dataset.notes
        return
    # A refusal lists ids and paths, whose names the rows that were kept do not give away.
    notes = [note for note in dataset.notes if not note.startswith("Refused because")]
    # Even without its student's name, a path may hold the number by which the platform knows them.
    for path in sorted(filter(is_program_name, dataset.column("id")), key=len, reverse=True):
        notes = [note.replace(path, "a student's file") for note in notes]
    yield from (note if count == 1 else f"{note} ({count:,} times)" for note, count in Counter(notes).items())
