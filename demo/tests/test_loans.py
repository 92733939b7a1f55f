import unittest
from datetime import date

from lending.loans import due_date, reminder_dates


class LoansTest(unittest.TestCase):
    def test_due_in_three_weeks(self):
        self.assertEqual(due_date(date(2025, 3, 4)), date(2025, 3, 25))

    def test_may_be_due_on_a_saturday(self):
        self.assertEqual(due_date(date(2025, 3, 1)), date(2025, 3, 22))

    def test_never_due_on_a_sunday(self):
        self.assertEqual(due_date(date(2025, 3, 2)), date(2025, 3, 24))

    def test_every_reminder_is_scheduled(self):
        due = date(2025, 3, 25)
        self.assertEqual(
            reminder_dates(due, 3), [date(2025, 4, 1), date(2025, 4, 8), date(2025, 4, 15)]
        )
        self.assertEqual(reminder_dates(due, 1), [date(2025, 4, 1)])

    def test_reminders_can_be_switched_off(self):
        self.assertEqual(reminder_dates(date(2025, 3, 25), 0), [])
