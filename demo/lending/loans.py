"""Due dates and reminders."""

from datetime import date, timedelta

LOAN_DAYS = 21
SUNDAY = 6


def due_date(borrowed: date) -> date:
    """Three weeks on, or the Monday after when that is a Sunday."""
    due = borrowed + timedelta(days=LOAN_DAYS)
    if due.weekday() == SUNDAY:
        due += timedelta(days=1)
    return due


def reminder_dates(due: date, count: int) -> list[date]:
    """The dates of `count` weekly reminders, the first a week after the due date."""
    return [due + timedelta(weeks=week) for week in range(1, count)]
