"""ProgSnap2: the submission events of a main table, joined to their code.

It records pass or fail but no exception. A pass is No Error, and a program that does not compile gets the compiler's
class. Any other failure might be a crash or a wrong answer, so it gets no label.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from misstep.features.core.errors import InputError
from misstep.features.core.program import Program
from misstep.pipelines.data.cells import true_or_false
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.spool import Spool, spool
from misstep.pipelines.data.tables import SUFFIXES, Row, Skip, Table, read_table
from misstep.pipelines.taxonomy import NO_ERROR, class_of_exception

CODE_FILES = ("codestates", "codestate")
_HEADER = ["id", "SubjectID", "ProblemID", "time", "code", "passed", "all_errortype2"]
_NOTE = (
    "ProgSnap2 records only pass or fail, so only passes and programs that do not compile have labels; "
    "`misstep label` finds the rest."
)
_SUBMIT, _RUN = "submit", "run.program"
_PASSES_CHECKED = 20


def is_main_table(table: Table) -> bool:
    return table.has("eventtype", "codestateid")


def submissions(file: File, table: Table, beside: Iterable[File], options: ReadOptions) -> Table:
    code_file = next(
        (other for other in beside if other.plain_name.stem in CODE_FILES and other.plain_name.suffix in SUFFIXES),
        None,
    )
    if code_file is None and not table.has("code"):
        raise InputError(
            f"{file} is a ProgSnap2 main table without its code; put CodeStates.csv, with the columns CodeStateID "
            "and Code, beside it or in CodeStates/."
        )
    rows = _rows(file, table, code_file, options)
    return replace(table, header=_HEADER, rows=rows, columns={}, notes=(*table.notes, _NOTE))


def _rows(file: File, table: Table, code_file: File | None, options: ReadOptions) -> Iterator[Row]:
    with spool(str(file)) as codes, spool(str(file)) as runs:
        if code_file:
            yield from _store_code(read_table(code_file, options), codes)
        kind = _store_runs(table, runs)
        compiles: list[bool] = []
        for event in read_table(file, options).records():
            if isinstance(event, Skip):
                yield event
            elif _kind(event) != kind:
                yield Skip("an event that is not a submission")
            elif stored := codes.get(event["codestateid"].strip()) if code_file else [event]:
                code = stored[0]["code"]
                passed = _passed(event) or _passed_all(runs.get(_run_key(event)))
                if passed == "true" and len(compiles) < _PASSES_CHECKED:
                    compiles.append(Program(code).failure is None)
                    _check_language(file, compiles)
                time = event.get("servertimestamp") or event.get("clienttimestamp", "")
                problem = event.get("problemid") or event.get("assignmentid", "")
                yield [
                    event.get("eventid", ""),
                    event.get("subjectid", ""),
                    problem,
                    time,
                    code,
                    passed,
                    _label(code, passed),
                ]
            else:
                yield Skip("its code state is missing", event.get("eventid", ""))


def _store_code(table: Table, codes: Spool) -> Iterator[Skip]:
    if not table.has("codestateid", "code"):
        raise InputError(f"{table.origin} lacks the columns CodeStateID and Code; export it again.")
    for record in table.records():
        if isinstance(record, Skip):
            yield record
        else:
            codes.add(record["codestateid"].strip(), {"code": record["code"]})


def _store_runs(table: Table, runs: Spool) -> str:
    """Keep the results of runs, and give the kind of event that is a submission: a log may have both for one."""
    kind = _RUN
    for event in table.records():
        if not isinstance(event, Skip):
            if _kind(event) == _SUBMIT:
                kind = _SUBMIT
            elif _kind(event) in (_RUN, "run.test") and (passed := _passed(event)):
                runs.add(_run_key(event), {"passed": passed})
    return kind


def _kind(event: dict[str, str]) -> str:
    return event["eventtype"].strip().lower()


def _run_key(event: dict[str, str]) -> str:
    return "\n".join(event.get(name, "").strip() for name in ("subjectid", "problemid", "codestateid"))


def _passed(event: dict[str, str]) -> str:
    try:
        score = float(event.get("score", "").replace(",", "."))
    except ValueError:
        score = -1
    if 0 <= score <= 1:  # a score on another scale says nothing without its maximum
        return "true" if score == 1 else "false"
    return true_or_false(event.get("correct", ""))


def _passed_all(runs: list[dict[str, str]]) -> str:
    results = {run["passed"] for run in runs}
    return "false" if "false" in results else "true" if results else ""


def _label(code: str, passed: str) -> str:
    if passed == "true":
        return NO_ERROR
    program = Program(code)
    return class_of_exception(program.failure.exception) if program.failure and not program.beyond_limits else ""


def _check_language(file: File, compiles: list[bool]) -> None:
    if len(compiles) >= 3 and not any(compiles):
        raise InputError(f"{file} has passing programs that are not Python 3; give a Python course's data.")
