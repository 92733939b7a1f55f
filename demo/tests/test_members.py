import unittest

from lending.members import Member, loan_limit, may_borrow


class MembersTest(unittest.TestCase):
    def test_limit_follows_the_plan(self):
        self.assertEqual(loan_limit(Member("M-101", "child")), 3)
        self.assertEqual(loan_limit(Member("M-102", "adult")), 8)

    def test_new_member_may_borrow(self):
        self.assertTrue(may_borrow(Member("M-101", "child")))

    def test_one_below_the_limit_may_borrow(self):
        self.assertTrue(may_borrow(Member("M-101", "child", books_out=2)))
        self.assertTrue(may_borrow(Member("M-102", "adult", books_out=7)))

    def test_at_the_limit_may_not_borrow(self):
        self.assertFalse(may_borrow(Member("M-101", "child", books_out=3)))
        self.assertFalse(may_borrow(Member("M-102", "adult", books_out=8)))

    def test_over_the_limit_may_not_borrow(self):
        self.assertFalse(may_borrow(Member("M-101", "child", books_out=5)))

    def test_suspended_member_may_not_borrow(self):
        self.assertFalse(may_borrow(Member("M-102", "adult", suspended=True)))
