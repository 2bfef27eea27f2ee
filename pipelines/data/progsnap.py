"""ProgSnap2: the submission events of a main table, joined to their code and to the results of their tests.

A pass is No Error, a failed test or a timeout is a Logic Error, and a program that does not compile gets the compiler's
class. A crash gets its class from its traceback. A low score alone might be either, so it gives no label.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.pipelines.data.archives import FileReader
from misstep.pipelines.data.cells import standard_spelling, true_or_false
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.matching import ProblemFinder
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.outcomes import exception_reported
from misstep.pipelines.data.own_modules import CourseModules, Gathered, answers_among, gathered
from misstep.pipelines.data.programs import is_program_name, is_test_name, read_program
from misstep.pipelines.data.spool import Spool, spool
from misstep.pipelines.data.tables import SUFFIXES, Row, Skip, Table, read_table
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, class_of_exception

CODE_FILES = ("codestates", "codestate")
_HEADER = ["id", "SubjectID", "ProblemID", "time", "code", "passed", "all_errortype2", "testOutcome"]
_NOTE = (
    "In ProgSnap2, a failure has a label only if it does not compile, or its ExecutionResult or traceback says why; "
    "`misstep label` finds the rest."
)
_SUBMIT, _RUN, _TEST = "submit", "run.program", "run.test"
_SUCCESS, _TEST_FAILED, _TIMEOUT, _ERROR = "success", "testfailed", "timeout", "error"
_PASSES_CHECKED = 20

Record = dict[str, str]


def is_main_table(table: Table) -> bool:
    return table.has("eventtype", "codestateid")


def submissions(
    file: File, table: Table, beside: Iterable[File], problems: Mapping[str, Problem], options: ReadOptions
) -> Table:
    others = list(dict.fromkeys(beside))
    tables = [other for other in others if other.plain_name.stem in CODE_FILES and other.plain_name.suffix in SUFFIXES]
    folder = file.parts[:-1]
    state_files = [
        other
        for other in others
        if other.parts[: len(folder) + 1] == (*folder, "CodeStates") and len(other.parts) > len(folder) + 2
    ]
    code: Iterable[Record | Skip] | None = None
    if tables:
        code = _code_in_table(read_table(tables[0], options))
    elif state_files:
        code = _code_in_folders(state_files, len(folder) + 1, options)
    elif not table.has("code"):
        raise InputError(
            f"{file} is a ProgSnap2 main table without its code; put CodeStates.csv, with the columns CodeStateID "
            "and Code, beside it, or a folder for each state in CodeStates/. The Git form is not read."
        )
    rows = _rows(file, table, code, problems, options)
    return replace(table, header=_HEADER, rows=rows, columns={}, notes=(*table.notes, _NOTE))


def _code_in_table(table: Table) -> Iterator[Record | Skip]:
    if not table.has("codestateid", "code"):
        raise InputError(f"{table.origin} lacks the columns CodeStateID and Code; export it again.")
    for row in table.records():
        if isinstance(row, Skip):
            yield row
        else:
            section = row.get("codestatesection", "").strip()
            yield {"state": row["codestateid"].strip(), "section": section, "code": row["code"]}


def _code_in_folders(files: list[File], depth: int, options: ReadOptions) -> Iterator[Record | Skip]:
    with FileReader() as reader:
        for file in files:
            parts = file.parts[depth:]
            may_be_python = is_program_name(parts[-1]) or "." not in parts[-1]
            code = read_program(file, reader, options.encoding) if may_be_python else ""
            if isinstance(code, Skip):
                yield code
                continue
            for end in range(1, len(parts)):  # a state's id may itself be a path
                yield {"state": "/".join(parts[:end]), "section": "/".join(parts[end:]), "code": code}


def _rows(
    file: File,
    table: Table,
    code: Iterable[Record | Skip] | None,
    problems: Mapping[str, Problem],
    options: ReadOptions,
) -> Iterator[Row]:
    finder, courses = ProblemFinder(problems), {key: CourseModules.of(one) for key, one in problems.items()}
    with spool(str(file)) as states, spool(str(file)) as runs:
        for section in code or ():
            if isinstance(section, Skip):
                yield section
            else:
                states.add(section["state"], section)
        kind = _store_runs(table, runs)
        compiles: list[bool] = []
        for event in read_table(file, options).records():
            if isinstance(event, Skip):
                yield event
                continue
            if _kind(event) != kind:
                yield Skip("an event that is not a submission")
                continue
            problem = event.get("problemid") or event.get("assignmentid", "")
            course = courses.get(finder.find([problem.strip()] if problem else problems), CourseModules())
            whole = Gathered(event["code"]) if code is None else _program(event, states, course)
            if isinstance(whole, Skip):
                yield whole
                continue
            program, _, unjudged = whole
            passed, label, output = _verdict(event, _runs_of(event, runs), program)
            if passed == "true" and len(compiles) < _PASSES_CHECKED:
                compiles.append(Program(program).failure is None)
                _check_language(file, compiles)
            time = event.get("servertimestamp") or event.get("clienttimestamp", "")
            row = [event.get("eventid", ""), event.get("subjectid", ""), problem, time, program, passed, label, output]
            yield Skip(unjudged, row[0]) if unjudged else row


def _program(event: Record, states: Spool, course: CourseModules) -> Gathered | Skip:
    """With its modules, the Python file that no other imports; or of those, the one named by the event, after the
    problem, or main.py.
    """
    event_id, sections = event.get("eventid", ""), states.get(event["codestateid"].strip())
    if not sections:
        return Skip("its code state is missing", event_id)
    codes = {one["section"]: one["code"] for one in reversed(sections)}
    python = [name for name in codes if is_program_name(name)] or [name for name in codes if "." not in name]
    if not python:
        return Skip("its code state has no Python file", event_id)
    candidates = [name for name in python if not is_test_name(PurePosixPath(name).name)] or python
    wholes = {name: gathered(name, codes[name], codes.get, course) for name in candidates}
    mains = [name for name in answers_among(wholes) if not name.endswith("__init__.py")] or candidates
    if len(mains) == 1:
        return wholes[mains[0]]
    for wanted in (event.get("codestatesection", "").strip(), f"{event.get('problemid')}.py", course.main, "main.py"):
        if named := [name for name in mains if wanted in (name, PurePosixPath(name).name)]:
            return wholes[named[0]]
    return Skip("its code state has several Python files, and none is main.py", event_id)


def _store_runs(table: Table, runs: Spool) -> str:
    """Keep the results of runs, and give the kind of event that is a submission: a log may have both for one."""
    kind = _RUN
    for event in table.records():
        if isinstance(event, Skip):
            continue
        if _kind(event) == _SUBMIT:
            kind = _SUBMIT
        elif _kind(event) in (_RUN, _TEST):
            run = _run(event)
            if execution := event.get("executionid", "").strip():
                runs.add(_run_key(event, execution), run)
            # A student's own run of the same code, on any input, says nothing of what the tests did.
            if _kind(event) == _TEST or run["passed"]:
                runs.add(_run_key(event), run)
    return kind


def _run(event: Record) -> Record:
    result = event.get("executionresult", "").strip().lower()
    passed = _passed(event)
    if not passed and result in (_TEST_FAILED, _TIMEOUT, _ERROR):
        passed = "false"
    if not passed and result == _SUCCESS and _kind(event) == _TEST:  # for any other run, it means only "did not crash"
        passed = "true"
    return {"passed": passed, "result": result, "errors": event.get("programerroroutput", "")}


def _runs_of(event: Record, runs: Spool) -> list[Record]:
    execution = event.get("executionid", "").strip()
    return [_run(event), *((execution and runs.get(_run_key(event, execution))) or runs.get(_run_key(event)))]


def _kind(event: Record) -> str:
    return event["eventtype"].strip().lower()


def _run_key(event: Record, execution: str = "") -> str:
    parts = [execution] if execution else [event.get(name, "") for name in ("problemid", "codestateid")]
    return "\n".join(map(standard_spelling, (event.get("subjectid", ""), *parts)))


def _passed(event: Record) -> str:
    try:
        score = float(event.get("score", "").replace(",", "."))
    except ValueError:
        score = -1
    if 0 <= score <= 1:  # a score on another scale says nothing without its maximum
        return "true" if score == 1 else "false"
    return true_or_false(event.get("correct", ""))


def _verdict(event: Record, runs: list[Record], code: str) -> tuple[str, str, str]:
    """Whether a submission passed, its label, and the judge's output. Any may be unknown."""
    marks, results = {run["passed"] for run in runs}, {run["result"] for run in runs}
    passed = _passed(event) or ("false" if "false" in marks else "true" if "true" in marks else "")
    if passed == "true":
        return passed, NO_ERROR, "All tests passed" if _SUCCESS in results else ""
    program = Program(code)
    if program.failure and not program.beyond_limits:
        return passed, class_of_exception(program.failure.exception), ""
    for run in runs:
        may_have_crashed = run["passed"] == "false" and run["result"] not in (_TEST_FAILED, _TIMEOUT)
        if may_have_crashed and (exception := exception_reported(run["errors"])):
            return passed, class_of_exception(exception), f"Tests failed\n{run['errors']}"
    if _ERROR in results:
        return passed, "", "Tests failed\n***Run error***"
    if _TIMEOUT in results:
        return passed, LOGIC_ERROR, "***Time limit exceeded***"
    return (passed, LOGIC_ERROR, "Tests failed") if _TEST_FAILED in results else (passed, "", "")


def _check_language(file: File, compiles: list[bool]) -> None:
    if len(compiles) >= 3 and not any(compiles):
        raise InputError(f"{file} has passing programs that are not Python 3; give a Python course's data.")
