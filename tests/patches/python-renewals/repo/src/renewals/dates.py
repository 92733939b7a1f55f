"""Calendar arithmetic."""

from datetime import date, timedelta


def add_months(day, months):
    """Move by whole months, keeping the day of the month where it exists."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    month += 1
    return date(year, month, day.day)


def is_working_day(day, holidays=()):
    return day.weekday() < 5 and day not in holidays


def next_working_day(day, holidays=()):
    """Return the first working day on or after the given day."""
    while not is_working_day(day, holidays):
        day += timedelta(days=1)
    return day


def quarter_of(day):
    return (day.month - 1) // 3 + 1
