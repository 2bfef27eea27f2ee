import pytest

from misstep.pipelines.corpus.starter.lines import changed_lines, mistake_lines


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("a\nb\nc\n", "a\nB\nc\n", [2]),
        ("a\nb\n", "a\nb\n\nc\n", [4]),
        ("a\nb\nc\n", "a\nc\n", [1, 2]),
        ("a\n\nb\n# why\nc\n", "a\n\n# why\nc\n", [1, 4]),
        ("a\nb\n", "b\n", [1]),
        ("a\nb\n", "a\n", [1]),
        ("a\n", "# to do\n", []),
    ],
)
def test_changed_lines_are_those_written_or_those_beside_what_was_removed(before, after, lines):
    assert changed_lines(before, after) == lines


def test_a_rows_lines_are_read_as_numbers():
    assert mistake_lines({"mistake_lines": "3|12"}) == (3, 12)
    assert mistake_lines({"code": "pass"}) == ()
