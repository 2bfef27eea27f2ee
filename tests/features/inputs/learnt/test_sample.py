from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from misstep.features.inputs.learnt.sample import MOST_PROGRAMS, varied_sample


@given(st.lists(st.integers(1, 400), min_size=1, max_size=8))
def test_the_sample_is_capped_and_its_weights_keep_each_kinds_size(sizes):
    kinds = [kind for kind, size in enumerate(sizes) for _ in range(size)]
    sample = varied_sample(kinds, [str(row % 7) for row in range(len(kinds))])
    assert len(sample) == min(len(kinds), MOST_PROGRAMS)
    assert Counter(kinds[row] for row, weight in sample.items() for _ in range(weight)) == Counter(kinds)


def test_one_students_many_attempts_do_not_crowd_out_the_others():
    students = ["busy"] * 1000 + list(map(str, range(30)))
    assert {students[row] for row in varied_sample([0] * len(students), students)} == set(students)
