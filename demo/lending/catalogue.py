"""Importing and searching the catalogue."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Book:
    title: str
    copies: int


def copies_in(row: dict[str, str]) -> int:
    """The number of copies in a supplier's row: one, unless the row says otherwise."""
    try:
        return int(row["copies"])
    except ValueError:
        return 1


def import_books(rows: list[dict[str, str]]) -> list[Book]:
    """Books from a supplier's rows, each of which must have a title."""
    return [Book(row["title"].strip(), copies_in(row)) for row in rows]


def search(books: list[Book], words: str) -> list[Book]:
    """The books whose title holds every word, in any letter case."""
    wanted = words.casefold().split()
    return [book for book in books if all(word in book.title.casefold() for word in wanted)]
