import unittest

from fare import fare
from gradescope_utils.autograder_utils.decorators import weight


class Fares(unittest.TestCase):
    @weight(1)
    def test_example(self):
        self.assertEqual(fare(2), 7)

    @weight(2)
    def test_long_ride(self):
        self.assertEqual(fare(40), 25)

    @weight(2)
    def test_negative_distance(self):
        with self.assertRaises(ValueError):
            fare(-1)
