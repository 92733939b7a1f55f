"""Renewal dates for subscriptions."""
