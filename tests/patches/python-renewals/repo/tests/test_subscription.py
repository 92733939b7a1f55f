from datetime import date

import pytest

from renewals.subscription import Subscription


def test_trial_delays_first_charge():
    assert Subscription(date(2023, 5, 1), trial_days=14).renewal(0) == date(2023, 5, 15)


def test_unknown_plan():
    with pytest.raises(ValueError):
        Subscription(date(2023, 5, 1), "weekly")


def test_access_lasts_to_end_of_period():
    sub = Subscription(date(2023, 1, 10), "quarterly")
    sub.cancel(date(2023, 5, 2))
    assert sub.ends_on() == date(2023, 7, 10)


def test_unused_share():
    assert Subscription(date(2023, 6, 1)).unused_share(date(2023, 6, 16)) == pytest.approx(0.5)


def test_started_at_end_of_january():
    sub = Subscription(date(2023, 1, 31))
    assert [sub.renewal(n) for n in (1, 2)] == [date(2023, 2, 28), date(2023, 3, 31)]
