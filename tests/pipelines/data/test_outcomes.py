import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.pipelines.data.load import load, load_with_rows
from misstep.pipelines.data.outcomes import read_outcome

KEY = "MADE-UP-KEY"
LABELS = {
    "passed": "No Error",
    "numbers as strings": "No Error",
    "wrong": "Logic Error",
    "prints an error name": "Logic Error",
    "crashed": "Name Error",
    "wrong then crashed": "Index Error",
    "other exception": "Other Errors",
    "message names another": "Value Error",
    "chained": "Type Error",
    "timed out": "Logic Error",
    "syntax": "Syntax Error",
    "indentation": "Indentation Error",
    "warning": "Other Errors",
    "reference": "Key Error",
    "combinator passed": "No Error",
    "combinator wrong": "Logic Error",
    "combinator crashed": "Type Error",
    "combinator without a table": "",
    **{f"status {status}": "" for status in range(3, 7)},
}


@pytest.mark.parametrize(("case", "label"), LABELS.items())
def test_an_outcome_gives_its_label_and_never_its_key(outcomes, case, label):
    outcome = read_outcome(outcomes[case])
    assert outcome.label == label
    assert KEY not in outcome.text
    assert outcome.damaged == (case == "reference")
    assert read_outcome(outcomes[case].replace("\n", "\r\n")) == outcome


def test_an_outcome_becomes_plain_text(outcomes):
    assert read_outcome(outcomes["wrong"]).text == "Test 2 failed\nExpected: 六\nGot: 七"
    assert read_outcome(outcomes["prints an address"]).text.endswith("Got: by [e-mail]")


@pytest.mark.parametrize("case", ["passed", "wrong", "crashed", "syntax"])
def test_an_outcome_that_lost_its_nuls_is_read_as_text(outcomes, case):
    clean, damaged = read_outcome(outcomes[case]), read_outcome(outcomes[case].replace("\0", ""))
    assert (damaged.text, damaged.label, damaged.damaged) == (clean.text, clean.label, True)


@pytest.mark.parametrize("case", ["passed", "wrong", "wrong then crashed", "chained", "indentation"])
def test_an_outcome_that_was_cut_short_gets_the_right_label_or_none(outcomes, case):
    raw = outcomes[case]
    assert {read_outcome(raw[:end]).label for end in range(len(raw) + 1)} == {"", LABELS[case]}


@given(st.data())
def test_no_damage_lets_the_key_out(outcomes, data):
    raw = outcomes[data.draw(st.sampled_from(sorted(LABELS)[:12]))]
    start = data.draw(st.integers(10, len(raw)))
    end = data.draw(st.integers(start, len(raw)))
    assert KEY not in read_outcome(raw[:start] + data.draw(st.text(max_size=3)) + raw[end:]).text


def test_a_field_that_runs_on_into_the_key_is_dropped(outcomes):
    raw = outcomes["crashed"]
    assert KEY not in read_outcome(raw[: raw.index("Traceback")] + raw[raw.index(KEY) :]).text


def test_a_traceback_of_very_many_frames():
    message = '  File "x", line 1\n' * 50_000
    raw = f'a:2:{{s:6:"status";i:2;s:12:"errormessage";s:{len(message)}:"{message}";}}'
    assert read_outcome(raw).label == "Syntax Error"


def test_a_row_that_never_ran_has_no_label_whatever_its_column_says(save, outcomes):
    path = save(
        [
            ["studentAnswer", "testOutcome", "all_errortype2"],
            ["a", outcomes["status 4"], "No error"],
            ["b", outcomes["reference"], "KeyError"],
            ["c", outcomes["wrong"], ""],
            ["d", outcomes["precheck"], ""],
        ]
    )
    dataset = load(path)
    assert dataset.frame["label"].tolist() == ["Key Error", "Logic Error"]
    assert dataset.skipped == {"the platform failed to run it": 1, "a precheck": 1}
    assert dataset.notes == ("Judge outcomes that did not parse and were read as text: 1.",)
    assert KEY not in load_with_rows(path)[1].to_csv()


def test_outcomes_refine_a_column_that_says_only_error(save, outcomes):
    rows = [["code", "testOutcome", "error_category"], ["a", outcomes["crashed"], "error"], ["b", "", "no_error"]]
    assert load(save(rows)).frame["label"].tolist() == ["Name Error", "No Error"]
