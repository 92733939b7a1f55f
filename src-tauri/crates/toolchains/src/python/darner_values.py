"""Turns values into the JSON that Darner varies, and that JSON into values and source code."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import importlib
import math
import sys
from typing import Any

MOST_PARTS = 400
LONGEST_TEXT = 2000
DEEPEST_SKETCH = 2
SCALARS = (bool, int, float, str, bytes)
COLLECTIONS = (tuple, set, frozenset)


class Opaque(Exception):
    """The value cannot be written down as source code."""


def encode(value: Any) -> Any:
    return Encoder().encode(value)


def sketch(value: Any) -> str:
    """For reading only. It also takes what cannot be written down as source code."""
    try:
        return Speller('"').spell(Sketcher().encode(value))
    except Exception:  # noqa: BLE001 - it is too large, or the project's `__repr__` has raised
        return f"<{type(value).__name__}>"


def fields_of(value: object) -> dict[str, Any]:
    """Asked in this way, since a class's `__getattr__` may answer to any name."""
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def public_fields(value: Any) -> dict[str, Any]:
    slots = [it for kind in type(value).__mro__ for it in vars(kind).get("__slots__", ())]
    names = [*fields_of(value), *slots]
    return {it: getattr(value, it) for it in names if it[0] != "_" and hasattr(value, it)}


class Encoder:
    def __init__(self) -> None:
        self._parts = 0

    def encode(self, value: Any) -> Any:
        self._parts += 1
        kind = type(value)
        if self._parts > MOST_PARTS:
            raise Opaque
        if value is None or kind is bool or kind is int and abs(value) < 2**62:
            return value
        if kind is str and len(value) <= LONGEST_TEXT:
            return value
        if kind is float:
            return value if math.isfinite(value) else self._made(float, str(value))
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is dict:
            return {"entries": [[self.encode(key), self.encode(it)] for key, it in value.items()]}
        if kind in COLLECTIONS:
            return self._made(kind, list(value) if kind is tuple else sorted(value, key=repr))
        if kind is bytes:
            return self._made(bytes, value.decode("latin-1"), "latin-1")
        if kind is int:
            return {"digits": str(value)}
        if kind is slice:
            return self._made(kind, value.start, value.stop, value.step)
        if kind in (decimal.Decimal, fractions.Fraction):
            return self._made(kind, str(value))
        if kind is datetime.date:
            return self._made(kind, value.year, value.month, value.day)
        if kind is datetime.datetime and value.tzinfo is None and not value.microsecond:
            return self._made(kind, *value.timetuple()[:6])
        if kind is datetime.timedelta and not value.microseconds:
            return self._made(kind, days=value.days, seconds=value.seconds)
        if isinstance(value, enum.Enum) and str(value.name).isidentifier():
            return {"module": home_of(kind), "constant": f"{kind.__qualname__}.{value.name}"}
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return self._made(kind, **value._asdict())
        if dataclasses.is_dataclass(kind) and kind.__eq__ is not object.__eq__:
            fields = dataclasses.fields(kind)
            if all(field.init for field in fields):
                return self._made(kind, **{it.name: getattr(value, it.name) for it in fields})
        return self.other(value)

    def other(self, value: Any) -> Any:
        raise Opaque

    def _made(self, kind: type, /, *arguments: Any, **named: Any) -> Any:
        return {
            "module": home_of(kind),
            "maker": kind.__qualname__,
            "arguments": [self.encode(it) for it in arguments],
            "named": [[name, self.encode(it)] for name, it in named.items()],
        }


class Sketcher(Encoder):
    depth = 0

    def other(self, value: Any) -> Any:
        said, name = repr(value), type(value).__name__
        if " at 0x" not in said and len(said) <= LONGEST_TEXT:
            # Such a text only sums the object up, as in `<Response 200>`.
            fields = public_fields(value) if said.startswith("<") and not self.depth else {}
            told = [f"{field}={it!r}" for field, it in fields.items() if type(it) in SCALARS]
            return {"shown": " ".join([said, *told])}
        if self.depth == DEEPEST_SKETCH:
            return {"shown": f"<{name}>"}
        self.depth += 1
        named = [[field, self.encode(it)] for field, it in public_fields(value).items()]
        self.depth -= 1
        return {"module": "builtins", "maker": name, "arguments": [], "named": named}


def home_of(kind: type) -> str:
    """The module from which a test can import it."""
    outermost = kind.__qualname__.partition(".")[0]
    if "<" in kind.__qualname__ or not hasattr(sys.modules.get(kind.__module__), outermost):
        raise Opaque
    return kind.__module__


def find(module: str, name: str) -> Any:
    return functools.reduce(getattr, name.split("."), importlib.import_module(module))


def decode(datum: Any) -> Any:
    if isinstance(datum, list):
        return [decode(item) for item in datum]
    if not isinstance(datum, dict):
        return datum
    if "entries" in datum:
        return {decode(key): decode(value) for key, value in datum["entries"]}
    if "digits" in datum:
        return int(datum["digits"])
    if "constant" in datum:
        return find(datum["module"], datum["constant"])
    named = {name: decode(value) for name, value in datum["named"]}
    return find(datum["module"], datum["maker"])(*decode(datum["arguments"]), **named)


def gist(datum: Any) -> str:
    """The same for values that are equal, or that differ only by rounding."""
    if isinstance(datum, list):
        return f"[{','.join(map(gist, datum))}]"
    if isinstance(datum, dict) and "entries" in datum:
        return f"{{{','.join(sorted(map(gist, datum['entries'])))}}}"
    if isinstance(datum, dict):
        return gist(list(datum.values()))
    if isinstance(datum, float):
        rounded = float(f"{datum:.12g}")
        return repr(int(rounded) if rounded.is_integer() else rounded)
    return repr(int(datum) if isinstance(datum, bool) else datum)


class Speller:
    """Writes source code, and remembers what it needs imported."""

    def __init__(self, quote: str) -> None:
        self._quote = quote
        self.imports: set[tuple[str, str]] = set()

    def name(self, module: str, name: str) -> str:
        if module != "builtins":
            self.imports.add((module, name.partition(".")[0]))
        return name

    def spell(self, datum: Any) -> str:
        if isinstance(datum, list):
            return f"[{self.arguments(datum, [])}]"
        if isinstance(datum, str) and "'" not in datum and '"' not in datum:
            return self._quote + repr(datum)[1:-1] + self._quote
        if not isinstance(datum, dict):
            return repr(datum)
        if "entries" in datum:
            entries = (f"{self.spell(key)}: {self.spell(it)}" for key, it in datum["entries"])
            return f"{{{', '.join(entries)}}}"
        if "digits" in datum or "shown" in datum:
            return str(datum.get("digits") or datum["shown"])
        if "constant" in datum:
            return self.name(datum["module"], datum["constant"])
        maker = self.name(datum["module"], datum["maker"])
        first = next(iter(datum["arguments"]), None)
        if maker == "tuple" and first is not None:
            return f"({self.arguments(first, [])}{',' if len(first) == 1 else ''})"
        if maker == "set":
            return f"{{{self.arguments(first, [])}}}" if first else "set()"
        if maker == "bytes":
            return repr(decode(datum))
        return f"{maker}({self.arguments(datum['arguments'], datum['named'])})"

    def arguments(self, arguments: list[Any], named: list[Any]) -> str:
        spelt = [f"{name}={self.spell(value)}" for name, value in named]
        return ", ".join([*map(self.spell, arguments), *spelt])
