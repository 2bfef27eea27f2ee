"""A test file's examples become cases that the dry run can run, as far as they are understood."""

import pytest

from misstep.pipelines.data.example_checks import plain_examples

CARD = """\
import unittest
from card import Card
class CardTest(unittest.TestCase):
    def setUp(self):
        self.card = Card(10)
    def test_example_ride(self):
        self.assertTrue(self.card.ride())
        self.assertEqual(self.card.balance, 7.5)
        with self.assertRaises(ValueError):
            self.card.top_up(-1)
    def test_hidden(self):
        self.assertEqual(self.card.balance, 10)
"""


def cases(source, module="card"):
    return [(case.call, case.expected) for case in plain_examples(source, module, all_are_examples=False)]


def test_each_check_repeats_what_came_before_it():
    first, second, third = cases(CARD)
    assert first == ("card = Card(10)\nprint(bool(card.ride()))", "True")
    assert second == ("card = Card(10)\ncard.ride()\nprint(card.balance)", "7.5")
    assert third[0].startswith("card = Card(10)\ncard.ride()\ntry:\n    card.top_up(-1)\nexcept ValueError:")
    assert third[1] == "ValueError"


def test_a_case_brings_the_imports_and_constants_that_it_needs():
    source = (
        "import sys\nimport card\nFARE = 2\ndef test_example(monkeypatch):\n"
        "    monkeypatch.setattr(sys, 'argv', ['card.py', '4'])\n    assert len(card.main(FARE)) == 5"
    )
    assert cases(source) == [("import sys\nFARE = 2\nsys.argv = ['card.py', '4']\nprint(len(main(FARE)))", "5")]


@pytest.mark.parametrize(
    "unknown",
    [
        "helper()",
        "assert fare(1) == pytest.approx(2.5)",
        "assert fare(TABLE) == 1",
        "for n in (1, 2): fare(n)",
        "monkeypatch.setenv('A', '1')",
        "self.assertGreater(fare(1), 2)",
        "assert renamed(1) == 2",
    ],
)
def test_a_test_is_followed_no_further_than_it_is_understood(unknown):
    source = (
        "import pytest\nfrom card import fare, price as renamed\nTABLE = load()\ndef helper(): pass\n"
        f"def test_example(monkeypatch):\n    assert fare(1) == 2\n    {unknown}\n    assert fare(2) == 4"
    )
    assert cases(source) == [("print(fare(1))", "2")]
