from misstep.features.program.edit import Edit, Splice, apply, character_column, spliced


def test_edits_that_do_not_touch_combine_in_any_order():
    first, second = Edit((Splice(0, 1, "one"),), "spell out"), Edit((Splice(2, 3, ""),), "remove")
    assert not first.touches(second)
    assert first.touches(Edit((Splice(1, 1, "!"),), "insert"))
    assert apply("a b c", [first, second]) == apply("a b c", [second, first]) == "one  c"


def test_insertions_at_one_place_keep_their_order_and_precede_a_replacement():
    assert spliced("x", [(0, 1, "y"), (0, 0, "str("), (0, 0, "int("), (1, 1, "))")]) == "str(int(y))"


def test_a_column_of_the_tree_counts_bytes():
    assert character_column("总数 = x", len("总数 = ".encode())) == 5
