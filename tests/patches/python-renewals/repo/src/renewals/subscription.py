"""Subscriptions that renew every so many months."""

from datetime import timedelta

from .dates import add_months, next_working_day

PLANS = {"monthly": 1, "quarterly": 3, "yearly": 12}


class Subscription:
    def __init__(self, start, plan="monthly", trial_days=0):
        if plan not in PLANS:
            raise ValueError(f"unknown plan: {plan}")
        if trial_days < 0:
            raise ValueError("trial_days cannot be negative")
        self.plan = plan
        self.anchor = start + timedelta(days=trial_days)
        self.cancelled_on = None

    def renewal(self, number):
        """The date of a renewal. Number 0 is the first charge."""
        return add_months(self.anchor, number * PLANS[self.plan])

    def period_on(self, day):
        """The paid period holding a day, as (first day, next renewal)."""
        if day < self.anchor:
            return None
        number = 0
        while self.renewal(number + 1) <= day:
            number += 1
        return self.renewal(number), self.renewal(number + 1)

    def collection_date(self, number, holidays=()):
        """Banks collect on working days only."""
        return next_working_day(self.renewal(number), holidays)

    def cancel(self, day):
        if self.cancelled_on is not None:
            raise RuntimeError("already cancelled")
        self.cancelled_on = day

    def ends_on(self):
        """The first day without access, or None if not cancelled."""
        if self.cancelled_on is None:
            return None
        period = self.period_on(self.cancelled_on)
        return period[1] if period else self.anchor

    def unused_share(self, day):
        """The share of the current period that is left, for refunds."""
        period = self.period_on(day)
        if period is None:
            return 1.0
        first, following = period
        return (following - day).days / (following - first).days
