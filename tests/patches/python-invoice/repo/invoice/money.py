"""Exact amounts of money, held in minor units."""

import re
from dataclasses import dataclass

DIGITS = {"EUR": 2, "USD": 2, "GBP": 2, "JPY": 0, "KWD": 3, "BHD": 3}

_AMOUNT = re.compile(r"(-?)([0-9]+)(?:\.([0-9]+))?")


def digits_of(currency):
    try:
        return DIGITS[currency]
    except KeyError:
        raise ValueError(f"unknown currency: {currency}") from None


@dataclass(frozen=True)
class Money:
    minor: int
    currency: str

    @classmethod
    def parse(cls, text, currency):
        """Read a decimal amount such as "19.99" or "-3"."""
        digits = digits_of(currency)
        match = _AMOUNT.fullmatch(text.strip())
        if not match:
            raise ValueError(f"not an amount: {text!r}")
        sign, whole, fraction = match.groups("")
        if len(fraction) > digits:
            raise ValueError(f"{currency} has {digits} decimal places")
        minor = int(whole) * 10**digits
        if fraction:
            minor += int(fraction)
        return cls(-minor if sign else minor, currency)

    def __add__(self, other):
        if other.currency != self.currency:
            raise ValueError(f"cannot add {other.currency} to {self.currency}")
        return Money(self.minor + other.minor, self.currency)

    def times(self, quantity):
        return Money(self.minor * quantity, self.currency)

    def percent(self, rate):
        """Take a whole percentage, rounding halves away from zero."""
        part = (abs(self.minor) * rate + 50) // 100
        return Money(-part if self.minor < 0 else part, self.currency)

    def __str__(self):
        digits = digits_of(self.currency)
        whole, fraction = divmod(abs(self.minor), 10**digits)
        sign = "-" if self.minor < 0 else ""
        if digits == 0:
            return f"{sign}{whole} {self.currency}"
        return f"{sign}{whole}.{fraction:0{digits}d} {self.currency}"
