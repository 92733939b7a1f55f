"""What a late return costs, in cents."""

from datetime import date

from lending.loans import due_date

CENTS_PER_DAY = 20
HIGHEST_FINE = 600


def days_late(borrowed: date, returned: date) -> int:
    """How many days after its due date a book came back."""
    due = due_date(borrowed)
    if returned > due:
        return (returned - borrowed).days
    return 0


def fine(days: int) -> int:
    """The fine for a book that is `days` late."""
    return min(days * CENTS_PER_DAY, HIGHEST_FINE)
