"""Gives a case whose id is new in every run an id that holds."""

from __future__ import annotations

import random
import re
import sys
from collections import Counter
from typing import Any

MASK = "<random>"
# The same shapes as in random_id.rs: a UUID, a time, an address, a digest and a long number.
VOLATILE = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d+)?"
    r"|0x[0-9a-f]{8,}|\b[0-9a-f]{16,}\b|\b\d{10,}(?:\.\d+)?|\b\d+\.\d{9,}"
)
ANY_WORD = re.compile(r"[^-]+")
DRAW = re.compile(r"\b(?:random|secrets|faker?)\.\w+\(|\b(?:randint|randrange|choice|uniform)\(")


def chance() -> object:
    """Changes whenever `random` or Faker draws a value."""
    faker = getattr(sys.modules.get("faker.generator"), "random", None)
    return random.getstate(), faker and faker.getstate()


def steady(case: str, source: str, has_drawn: bool) -> str:
    """A value that the test's file spells out is the same in every run."""
    shape = ANY_WORD if has_drawn else VOLATILE

    def masked(found: re.Match[str]) -> str:
        is_spelt = re.search(rf"(?<!\w){re.escape(found[0])}(?!\w)", source)
        return found[0] if is_spelt else MASK

    # A drawn value may have a sign, and any number of dashes.
    return re.sub(rf"(?:(?<![^-])-)?{MASK}(?:-+{MASK})*", MASK, shape.sub(masked, case))


def draws_its_cases(source: str, function: str) -> bool:
    """Whether a decorator of the function asks for random values."""
    decorated = (
        rf"^[ \t]*@(?:(?!^[ \t]*(?:async def|def|class) ).)*^[ \t]*(?:async )?def {function}\("
    )
    found = DRAW.search(source) and re.search(decorated, source, re.MULTILINE | re.DOTALL)
    return bool(found and DRAW.search(found[0]))


def steady_ids(items: list[Any], has_drawn: bool) -> None:
    """`items` come from one module or class, which `has_drawn` random values while it loaded."""
    cases = [item for item in items if hasattr(item, "callspec")]
    if not cases:
        return
    with open(str(getattr(cases[0], "path", None) or cases[0].fspath), "rb") as file:
        source = file.read().decode(errors="replace")
    names = {item.originalname for item in cases}
    drawing = {name for name in names if draws_its_cases(source, re.escape(name))}
    seen: Counter[str] = Counter()
    for item in cases:
        test, _, case = item.nodeid[:-1].partition("[")
        case = MASK if item.originalname in drawing else steady(case, source, has_drawn)
        if MASK in case:
            seen[test + case] += 1
            number = f" #{seen[test + case]}" if seen[test + case] > 1 else ""
            item._nodeid = f"{test}[{case}{number}]"
            # Since its release 9.2, pytest keeps the id in parts.
            if hasattr(item, "_id"):
                item._id = type(item._id).parse(item._nodeid)
