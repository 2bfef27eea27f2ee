import pytest

from misstep.features.program.spelling import similar_names


@pytest.mark.parametrize(
    ("written", "meant"), [("fro", "for"), ("iff", "if"), ("N", "n"), ("lenght", "length"), ("nmbrs", "numbers")]
)
def test_a_slip_is_recognised(written, meant):
    assert similar_names(written, ["other", meant]) == [meant]


@pytest.mark.parametrize(("written", "known"), [("i", "id"), ("ans", "abs"), ("total", "total"), ("count", "court_s")])
def test_another_word_is_not_offered(written, known):
    assert similar_names(written, [known]) == []


def test_the_nearest_comes_first():
    assert similar_names("result", ["resulted", "results", "Result"]) == ["Result", "results", "resulted"]
