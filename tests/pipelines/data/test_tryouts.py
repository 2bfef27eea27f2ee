import pytest

from misstep.features.inputs.tryouts import without_tryouts

EVENS = "def evens(n):\n    return list(range(2, n, 2))\n"


@pytest.mark.parametrize(
    "tryout", ["evens(3)", "print('evens:', evens(3))", "x = evens(3)\nx[0]", "if __name__ == '__main__':\n  evens(3)"]
)
def test_a_references_tryout_is_not_part_of_the_task(tryout):
    assert without_tryouts(f"N = 3\n{EVENS}{tryout}").replace("pass", "").strip() == f"N = 3\n{EVENS}".strip()


@pytest.mark.parametrize(
    "rest", ["print(evens(int(input())))", "def main():\n  print(evens(3))\nmain()", "print('no call')"]
)
def test_a_script_is_no_tryout(rest):
    assert without_tryouts(EVENS + rest) == EVENS + rest
