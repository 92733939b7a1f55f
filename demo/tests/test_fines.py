import unittest
from datetime import date

from lending.fines import days_late, fine

BORROWED = date(2025, 3, 4)


class FinesTest(unittest.TestCase):
    def test_early_return_is_not_late(self):
        self.assertEqual(days_late(BORROWED, date(2025, 3, 10)), 0)

    def test_return_on_the_due_date_is_not_late(self):
        self.assertEqual(days_late(BORROWED, date(2025, 3, 25)), 0)

    def test_lateness_counts_from_the_due_date(self):
        self.assertEqual(days_late(BORROWED, date(2025, 3, 28)), 3)
        self.assertEqual(days_late(BORROWED, date(2025, 4, 4)), 10)

    def test_fine_grows_by_the_day(self):
        self.assertEqual([fine(days) for days in (0, 1, 7)], [0, 20, 140])

    def test_fine_is_capped(self):
        self.assertEqual(fine(90), 600)
