from .document import Invoice, Line
from .money import Money

__all__ = ["Invoice", "Line", "Money"]
