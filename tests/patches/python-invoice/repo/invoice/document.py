"""Invoices and their lines."""

from dataclasses import dataclass

from .money import Money


@dataclass(frozen=True)
class Line:
    description: str
    quantity: int
    price: Money

    def amount(self):
        return self.price.times(self.quantity)


class Invoice:
    def __init__(self, currency, tax_rate=0):
        self.currency = currency
        self.tax_rate = tax_rate
        self.lines = []

    @classmethod
    def from_rows(cls, rows, currency, tax_rate=0):
        """Build an invoice from spreadsheet rows of three strings."""
        invoice = cls(currency, tax_rate)
        for description, quantity, price in rows:
            invoice.add(description, int(quantity), Money.parse(price, currency))
        return invoice

    def add(self, description, quantity, price):
        if quantity < 1:
            raise ValueError("quantity must be at least 1")
        self.lines.append(Line(description, quantity, price))

    def subtotal(self):
        return sum((line.amount() for line in self.lines), Money(0, self.currency))

    def total(self):
        subtotal = self.subtotal()
        return subtotal + subtotal.percent(self.tax_rate)
