from hypothesis import given
from hypothesis import strategies as st

from misstep.features.families.counts import Counts

ROWS = st.lists(st.dictionaries(st.sampled_from("abcde"), st.integers(-3, 3)), max_size=4)


@given(st.lists(ROWS, max_size=4), st.permutations("abcz"))
def test_stacked_parts_keep_every_number_under_its_name(parts, names):
    matrix = Counts.stack([Counts.pack(rows) for rows in parts]).select({name: i for i, name in enumerate(names)})
    assert matrix.toarray().tolist() == [[row.get(name, 0) for name in names] for rows in parts for row in rows]
    assert matrix.data.all()
