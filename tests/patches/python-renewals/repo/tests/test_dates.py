from datetime import date

import pytest

from renewals.dates import add_months, next_working_day, quarter_of


@pytest.mark.parametrize(
    "start, months, expected",
    [
        (date(2023, 3, 15), 1, date(2023, 4, 15)),
        (date(2023, 11, 5), 3, date(2024, 2, 5)),
        (date(2023, 1, 10), -2, date(2022, 11, 10)),
        (date(2023, 3, 31), 1, date(2023, 4, 30)),
    ],
)
def test_add_months(start, months, expected):
    assert add_months(start, months) == expected


def test_next_working_day_skips_weekend_and_holiday():
    assert next_working_day(date(2023, 4, 29), {date(2023, 5, 1)}) == date(2023, 5, 2)


def test_quarter():
    assert quarter_of(date(2023, 10, 1)) == 4
