import unittest

from lending.catalogue import Book, import_books, search

SHELF = [Book("Pond Life", 2), Book("The Life of Rivers", 1), Book("Mending by Hand", 1)]


class CatalogueTest(unittest.TestCase):
    def test_imports_a_full_row(self):
        rows = [{"title": " Pond Life ", "copies": "4"}]
        self.assertEqual(import_books(rows), [Book("Pond Life", 4)])

    def test_unreadable_copies_mean_one(self):
        rows = [{"title": "Pond Life", "copies": "n/a"}]
        self.assertEqual(import_books(rows), [Book("Pond Life", 1)])

    def test_missing_copies_mean_one(self):
        self.assertEqual(import_books([{"title": "Pond Life"}]), [Book("Pond Life", 1)])

    def test_row_without_a_title_is_refused(self):
        with self.assertRaises(KeyError):
            import_books([{"copies": "2"}])

    def test_search_ignores_letter_case(self):
        self.assertEqual(search(SHELF, "LIFE"), SHELF[:2])

    def test_search_needs_every_word(self):
        self.assertEqual(search(SHELF, "rivers life"), [SHELF[1]])
