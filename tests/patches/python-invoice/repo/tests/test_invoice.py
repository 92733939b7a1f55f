import pytest

from invoice import Invoice, Money


@pytest.mark.parametrize(
    "text, currency, minor",
    [("19.99", "EUR", 1999), ("-3", "USD", -300), ("500", "JPY", 500), ("1.250", "KWD", 1250)],
)
def test_parse(text, currency, minor):
    assert Money.parse(text, currency) == Money(minor, currency)


@pytest.mark.parametrize("text", ["ten", "1.999"])
def test_parse_refuses(text):
    with pytest.raises(ValueError):
        Money.parse(text, "EUR")


def test_str():
    assert str(Money(-705, "GBP")) == "-7.05 GBP"
    assert str(Money(500, "JPY")) == "500 JPY"


def test_currencies_do_not_mix():
    with pytest.raises(ValueError, match="cannot add"):
        Money(1, "EUR") + Money(1, "USD")


def test_total_includes_tax():
    invoice = Invoice("EUR", tax_rate=19)
    invoice.add("Cable", 3, Money(350, "EUR"))
    assert invoice.total() == Money(1250, "EUR")


def test_from_rows():
    invoice = Invoice.from_rows([("Paper", "2", "3.25"), ("Pen", "1", "2")], "EUR")
    assert invoice.subtotal() == Money(850, "EUR")


def test_from_rows_with_trimmed_zeros():
    invoice = Invoice.from_rows([("Tape", "2", "4.5")], "EUR")
    assert str(invoice.total()) == "9.00 EUR"
