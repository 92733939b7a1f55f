"""Checks exchanges with a scripted GitHub against GitHub's OpenAPI description.

Usage: github_api.py DESCRIPTION < EXCHANGES

It prints one line for each disagreement. A request must be whole. A scripted answer may leave
fields out, but each field that it has must exist on GitHub, with that type.
"""

import json
import re
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from jsonschema import ValidationError, validators
from openapi_schema_validator import OAS30Validator

DESCRIPTION = json.loads(Path(sys.argv[1]).read_bytes())


def known_properties(validator, properties, instance, schema):
    if isinstance(instance, dict) and not schema.get("additionalProperties"):
        for name in instance.keys() - properties.keys():
            yield ValidationError(f"GitHub has no field {name!r}")
    yield from OAS30Validator.VALIDATORS["properties"](validator, properties, instance, schema)


Whole = validators.extend(OAS30Validator, {"properties": known_properties})
# A part of an object can fit several of the alternatives.
Partial = validators.extend(
    Whole, {"required": lambda *_: (), "oneOf": OAS30Validator.VALIDATORS["anyOf"]}
)


def resolved(item):
    if "$ref" not in item:
        return item
    _, _, kind, name = item["$ref"].split("/")
    return DESCRIPTION["components"][kind][name]


def faults(kind, schema, value):
    validator = kind(DESCRIPTION).evolve(schema=schema)
    return [f"{it.json_path}: {it.message[:200]}" for it in validator.iter_errors(value)]


def operation_of(method, path):
    """With the values of its path's parameters. The most literal path wins."""
    for template in sorted(DESCRIPTION["paths"], key=lambda it: it.count("{")):
        operation = DESCRIPTION["paths"][template].get(method.lower())
        if operation and path.startswith(template.partition("{")[0]):
            pattern = re.sub(r"\{[^}]+\}", "([^/]+)", template.replace("/ref/{ref}", "/ref/(.+)"))
            if found := re.fullmatch(pattern, path):
                names = re.findall(r"\{([^}]+)\}", template)
                return operation, list(zip(names, found.groups(), strict=True))
    return None, []


def check_request(operation, given, body):
    parameters = {it["name"]: it for it in map(resolved, operation.get("parameters", []))}
    for name, text in given:
        if name not in parameters:
            yield f"GitHub has no parameter {name!r}"
            continue
        schema = resolved(parameters[name]["schema"])
        is_number = schema.get("type") == "integer" and text.isdigit()
        yield from faults(Whole, schema, int(text) if is_number else text)
    for name in parameters.keys() - dict(given).keys():
        if parameters[name].get("required"):
            yield f"{name} is required"
    if "requestBody" in operation:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        yield from faults(Whole, schema, json.loads(body))
    if operation.get("deprecated"):
        yield "it is deprecated"


def check_answer(operation, status, body):
    # Any call can fail or be answered from a cache, and the description lists only some of that.
    if status >= 400 or status == 304:
        return
    if str(status) not in operation["responses"]:
        yield f"GitHub does not answer {status}"
    elif content := resolved(operation["responses"][str(status)]).get("content"):
        yield from faults(Partial, content["application/json"]["schema"], json.loads(body))


def check(method, url, body, status, answer):
    parts = urlsplit(url)
    operation, given = operation_of(method, parts.path)
    if not operation:
        return ["GitHub has no such operation"]
    given += parse_qsl(parts.query)
    return [*check_request(operation, given, body), *check_answer(operation, status, answer)]


for exchange in json.load(sys.stdin):
    for fault in check(*exchange):
        print(f"{exchange[0]} {exchange[1]}: {fault}")
