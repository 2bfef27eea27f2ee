import pytest

from misstep.features.families.dry_run import RunsPrograms
from misstep.features.families.snippet_run import SnippetRun
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Submission
from misstep.pipelines import ErrorClassifier, default_extractors
from misstep.pipelines.model.families import default_evidences, usual_evidence
from misstep.pipelines.model.taxonomy import DEFECTS


@pytest.mark.parametrize(
    ("code", "exception", "line", "certain"),
    [
        ("def count(text):\n    seen = {}\n    for c in text.lower():\n        seen[c] += 1", "KeyError", 4, False),
        ("sizes = [n for n in range(3)]\nprint(6 / sizes[0])", "ZeroDivisionError", 2, True),
    ],
)
def test_a_crash_is_found_and_is_certain_only_if_no_input_was_made_up(code, exception, line, certain):
    [found] = SnippetRun().measure(Submission(code)).findings
    assert (found.exception, found.line, found.certain) == (exception, line, certain)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("print(open('marks.txt').read())", "marks.txt"),
        ("print(len(frame))", "frame"),
        ("import shutil\nprint(1 / 0)", "it imports shutil"),
    ],
)
def test_what_a_snippet_lacks_is_said_and_is_no_defect(code, words):
    measured = SnippetRun().measure(Submission(code))
    assert not measured.findings
    assert words in measured.facts["gap"]


def test_a_script_is_given_arguments():
    measured = SnippetRun().measure(Submission("import sys\nprint(sys.argv[1])"))
    assert not measured.findings
    assert measured.facts["ran"] and not measured.facts["gap"]


def test_raising_on_purpose_is_no_defect():
    assert not SnippetRun().measure(Submission("def f(n):\n    raise NotImplementedError")).findings


def test_a_snippet_is_run_only_when_that_is_asked_for():
    assert (default_evidences(DEFECTS), usual_evidence(DEFECTS)) == (["static"], "static")
    assert not any(isinstance(one, RunsPrograms) for one in default_extractors("static", DEFECTS))
    model = ErrorClassifier("static", taxonomy=DEFECTS, extractors=default_extractors("dry-run", DEFECTS))
    with pytest.raises(InputError, match="may run programs"):
        model.fit(["print(1)"], ["Correct Code"])
