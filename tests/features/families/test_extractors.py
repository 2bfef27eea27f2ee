"""What every extractor promises, and what each surface family measures."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from small_course import course

from misstep.features.families.counts import Counts
from misstep.features.families.difference import ReferenceDifference
from misstep.features.families.ngrams import TokenNgrams
from misstep.features.families.parsing import ParseOutcome
from misstep.features.families.shape import TreeShape
from misstep.features.families.tfidf import JudgeTfidf
from misstep.features.program.submission import Exercise, Submission
from misstep.pipelines.data.load import from_frame
from misstep.pipelines.model.families import BUILT_IN
from misstep.pipelines.training.extractors import EXTRACTORS

ROWS = from_frame(course()[:42]).submissions()
CLASSES = np.arange(len(ROWS)) % 3
PIECES = [
    "def f(n):",
    "\n",
    "    ",
    "\t",
    "print(",
    ")",
    "input()",
    "'",
    '"""',
    "x",
    " = ",
    "1",
    "[",
    "]",
    "if ",
    ":",
    "，",
]
ODD_PROGRAMS = ["", "\0", "\ud800", "(" * 500, "+".join("1" * 20_000), "-" * 9_000 + "1", "x" * 300_000, "\r\x0c\r"]
# Learnt tests come from training a whole model, not from `fit`; tests/features/learnt holds them to their contract.
FITTED_ALONE = [name for name in BUILT_IN if name != "learnt tests"]
every_extractor = pytest.mark.parametrize("kind", [EXTRACTORS[name] for name in FITTED_ALONE], ids=FITTED_ALONE)


@every_extractor
def test_is_a_scikit_learn_transformer(kind):
    with pytest.raises(NotFittedError):
        kind().transform(ROWS)
    extractor = clone(kind()).fit(ROWS, CLASSES)
    matrix, names = extractor.transform(ROWS), extractor.get_feature_names_out()
    assert matrix.shape == (len(ROWS), len(set(names)))
    assert all(name.startswith(f"{kind.family}: ") for name in names)
    assert np.isfinite(matrix.data).all()
    assert matrix.data.all(), "XGBoost would read a stored zero differently from an absent one"


@every_extractor
def test_a_row_does_not_depend_on_its_batch_or_on_saving(kind):
    extractor = kind().fit(ROWS, CLASSES)
    restored = kind().restore(pickle.loads(pickle.dumps(extractor.learnt_state())))
    together = extractor.transform(ROWS).toarray()
    np.testing.assert_array_equal(restored.transform(ROWS[::-1]).toarray()[::-1], together)
    np.testing.assert_array_equal(extractor.transform(ROWS[5:6]).toarray()[0], together[5])


@every_extractor
def test_measuring_only_the_columns_gives_the_same_numbers(kind):
    extractor = kind().fit(ROWS, CLASSES)
    columns = {name.removeprefix(f"{kind.family}: ") for name in extractor.get_feature_names_out()}
    overlapping = [Submission(code) for code in ("print(int(str(int(input()))))", "x = 1\n" * 4, "a = b = c = d")]
    for row in [*ROWS, *overlapping]:
        whole, brief = (
            {name: value for name, value in numbers.items() if name in columns and value}
            for numbers in (extractor.measure(row), extractor.measure_columns(row))
        )
        assert brief == whole


@every_extractor
def test_odd_programs_are_measured(kind):
    rows = [Submission(code, ROWS[0].exercise, code, code) for code in ODD_PROGRAMS]
    assert kind().fit(ROWS, CLASSES).transform(rows).shape[0] == len(rows)


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=25).map("".join)))
def test_any_text_gives_finite_numbers(code):
    submission = Submission(code, Exercise(statement=code, reference=code, starter=code), code)
    for kind in BUILT_IN.values():
        assert np.isfinite(list(kind().measure(submission).values())).all()


@pytest.mark.parametrize(
    ("code", "exception", "line"),
    [
        ("x = 1\nreturn x", "SyntaxError", 2),
        ("print(1)\0", "SyntaxError", 1),
        ("if 1:\nx = 1", "IndentationError", 2),
        ("if 1:\r\n        a = 1\r\n\tb = 2", "TabError", 3),
    ],
)
def test_parse_failure_has_its_kind_and_place(code, exception, line):
    measured = ParseOutcome().measure(Submission(code))
    assert measured[f"fails with {exception}"] == 1
    assert "compiles" not in measured
    assert measured.findings[0].line == line


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("if 1：\n    pass", "fullwidth colon (U+FF1A): type `:`"),
        ("x\u00a0= 1", "invisible no-break space (U+00A0): type a plain space"),
        ("x\u200b = 1", "invisible zero width space (U+200B): delete it"),
        ("print((1)", "opens a `(` that is never closed"),
        ("x = 1 \\ 2", "has a `\\` outside a string"),
        ("i = 0\ni++", "write `+= 1`"),
    ],
)
def test_syntax_advice_names_the_mend(code, advice):
    assert advice in ParseOutcome().measure(Submission(code)).findings[0].message


def test_tree_shape_counts_nodes_pairs_and_depth():
    shape = TreeShape().measure(Submission("print(a + b)"))
    assert (shape["Name"], shape["BinOp > Name"], shape["Call > BinOp"], shape["depth"]) == (3, 2, 1, 5)


def test_token_ngrams_exist_for_code_that_does_not_parse():
    assert TokenNgrams().measure(Submission("if x = 1\n  y"))["if NAME ="] == 1


def test_code_tfidf_keeps_punctuation_and_matches_scikit_learn():
    programs = ["x = x + 1", "x = y", "print(y)"]
    ours = EXTRACTORS["code"](min_rows=1).fit(programs)
    theirs = TfidfVectorizer(token_pattern=r"\w+|\S", sublinear_tf=True).fit(programs)
    assert list(ours.vocabulary_) == list(theirs.get_feature_names_out())
    np.testing.assert_allclose(ours.transform(programs).toarray(), theirs.transform(programs).toarray(), rtol=1e-6)


def test_judge_terms_name_the_last_exception():
    terms = JudgeTfidf().measure(Submission("", judge_output="KeyError: 1\r\nDuring handling\r\nEOFError\r\n"))
    assert [term for term in terms if term.startswith("ends with")] == ["ends with EOFError"]


def test_difference_needs_something_to_differ_from():
    assert ReferenceDifference().measure(Submission("print(1)")) == {"nothing to check against": 1}
    exercise = Exercise(reference="n = input()\nprint(n)", starter="n = input()\n# your code")
    values = ReferenceDifference().measure(Submission("print(1)\r\n", exercise))
    assert (values["fewer `input` than reference"], values["starter lines removed or changed"]) == (1, 1)


def test_counts_hold_nothing_that_xgboost_would_refuse():
    counts = Counts.pack([{"a": float("inf"), "b": float("nan"), "c": 0}])
    assert len(counts.values) == 1
    assert np.isfinite(counts.values).all()
