import pickle

from misstep.features.program.submission import Exercise, Submission
from misstep.pipelines.training.extractors import NeighboursExtractor

DOUBLE = Exercise(statement="Double it.", reference="print(2 * int(input()))")
RIGHT, WRONG = "secret = int(input())\nprint(secret * 2)", "n = input()\nfor c in n:\n    print(c + c)"
EARLIER = [Submission(RIGHT, DOUBLE, student="ada"), Submission(WRONG, DOUBLE, student="bo")]


def closeness(submission, earlier=EARLIER):
    neighbours = NeighboursExtractor().fit(earlier, [0, 1])
    return dict(zip(neighbours.vocabulary_, neighbours.transform([submission]).toarray()[0], strict=True))


def test_renamed_variables_do_not_matter():
    values = closeness(Submission(RIGHT.replace("secret", "x"), DOUBLE))
    assert values["closest pass"] == 1
    assert values["closest failure"] < 0.3


def test_a_twin_problem_is_known_by_its_statement_or_its_reference():
    for twin in (Exercise(statement=DOUBLE.statement, reference="pass"), Exercise("Other words.", DOUBLE.reference)):
        assert closeness(Submission(RIGHT, twin))["closest pass"] == 1


def test_a_students_own_work_is_never_a_neighbour():
    assert closeness(Submission(RIGHT, DOUBLE, student="ada"))["closest pass"] == 0
    extractor = NeighboursExtractor(blank_share=0)
    in_training = extractor.fit_transform(EARLIER, [0, 1]).toarray()
    assert in_training[0, extractor.vocabulary_["closest pass"]] == 0
    assert in_training[0, extractor.vocabulary_["earlier submissions"]] == 1


def test_rows_without_a_student_are_not_remembered():
    assert not any(
        closeness(Submission(RIGHT, DOUBLE), [Submission(RIGHT, DOUBLE), Submission(WRONG, DOUBLE)]).values()
    )


def test_an_unseen_problem_is_not_even_sketched():
    assert NeighboursExtractor().fit(EARLIER, [0, 1]).measure(Submission(RIGHT, Exercise(statement="Halve it."))) == {}


def test_no_code_or_name_is_stored():
    stored = pickle.dumps(NeighboursExtractor().fit(EARLIER, [0, 1]).learnt_state())
    assert not [text for text in (b"secret", b"print", b"Double", b"ada") if text in stored]
