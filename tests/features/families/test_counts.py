import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from misstep.features.families.counts import Counts

ROWS = st.lists(st.dictionaries(st.sampled_from("abcde"), st.integers(-3, 3)), max_size=4)


@given(st.lists(ROWS, max_size=4), st.permutations("abcz"))
def test_stacked_parts_keep_every_number_under_its_name(parts, names):
    stacked, rows = Counts.stack(map(Counts.pack, parts)), [row for part in parts for row in part]
    counts = stacked.take(np.arange(len(rows))[::-1]).select({name: i for i, name in enumerate(names)})
    matrix = np.zeros((len(rows), len(names)))
    matrix[counts.row_of_each_value(), counts.columns] = counts.values
    assert matrix.tolist() == [[row.get(name, 0) for name in names] for row in reversed(rows)]
    assert counts.values.all()
