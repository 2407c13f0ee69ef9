"""Schemas past the limits are refused quickly and by name. The work runs in a child with capped memory and time."""

import json
import subprocess
import sys

import pytest

from blendcheck.client import schemas
from blendcheck.client.tool import Tool

CHILD = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
from blendcheck.cases.draft import Draft
from blendcheck.cases.scenes import Scene
from blendcheck.client import schemas, validation
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Untested
validation.MAX_SECONDS = 1
for definition, reply in json.load(sys.stdin):
    tool = Tool(definition)
    try:
        if not tool.problem:
            schemas.violation(tool.schema, Draft(tool, Scene(Case(), []), 0).next_arguments())
            schemas.violation(definition.get("outputSchema", {}), reply)
        print(tool.problem or "usable", flush=True)
    except Untested as refusal:
        print(refusal, flush=True)
"""
NEAR_MISS = "a" * 60 + "!"


def taking(node, **rest):
    return {"type": "object", "properties": {"x": node}, "required": ["x"], **rest}


def fan_out(join):
    levels = {f"n{level}": join({"$ref": f"#/$defs/n{level + 1}"}) for level in range(30)}
    return taking({"$ref": "#/$defs/n0"}, **{"$defs": levels | {"n30": {"type": "string"}}})


def nested(wrap, inner, times):
    for _ in range(times):
        inner = wrap(inner)
    return inner


WIDE = fan_out(lambda ref: {"type": "object", "properties": {"a": ref, "b": ref}, "required": ["a", "b"]})
TREE = {"type": "object", "properties": {key: {"$ref": "#"} for key in "abcdefgh"}, "required": list("abcdefgh")}
INPUTS = [
    (WIDE, "50,000 nodes"),
    (fan_out(lambda ref: {"allOf": [ref, ref]}), "50,000 nodes"),
    (taking({"anyOf": [{"$ref": "#/properties/x"}] * 50}), "leads back to itself"),
    (TREE, "2,000 inputs"),
    (taking(nested(lambda inner: {"items": inner}, {}, 80), type="object"), "64 levels"),
    (taking({"type": "array", "minItems": 1e9}), "minItems: 1e+09"),
    (taking({"type": "string", "minLength": 10**9}), "minLength"),
    (taking(nested(lambda inner: {"type": "array", "items": inner, "minItems": 1000}, {}, 3)), "minItems: 1000"),
    (taking({"enum": 5}), "enum cannot be 5"),
    (taking({"type": "number", "minimum": "0"}), "minimum cannot be '0'"),
    (taking({"type": "integer", "maximum": 10**400}), "maximum cannot be"),
    (taking({"anyOf": 5}), "anyOf cannot be 5"),
    (taking({"type": "object", "required": [{}]}), "required cannot be"),
    (taking({"type": "string", "pattern": "((a{999}){999}){999}"}), "counting repeats"),
    (taking({"type": "string", "pattern": "^(a+)+$", "default": NEAR_MISS}), "usable"),
    (taking({"type": "string", "pattern": "^(a|a)+$", "default": NEAR_MISS}), "takes longer than the limit"),
    (taking({"type": "array", "minItems": 2.0, "examples": 5, "description": 5, "required": True}), "usable"),
]
SLOW = {"pattern": "^(a|a)+$"}
OUTPUTS = [
    (WIDE, {}, "its outputSchema goes past"),
    ({"enum": 5}, {}, "its outputSchema is not valid"),
    (taking({"minItems": 1e9}), {"x": []}, "usable"),
    (taking(SLOW | {"$schema": "http://json-schema.org/draft-07/schema#"}), {"x": NEAR_MISS}, "takes longer"),
    ({"additionalProperties": False, "patternProperties": {SLOW["pattern"]: {}}}, {NEAR_MISS: 1}, "takes longer"),
    ({"allOf": [{"items": {"$ref": "#"}}] * 2}, nested(lambda inner: [inner], [], 40), "to validate one value"),
    ({"uniqueItems": True}, [{"n": number} for number in range(30_000)], "usable"),
]


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_each_schema_is_used_or_refused_within_the_caps():
    work = [({"name": "t", "inputSchema": schema}, None) for schema, _ in INPUTS]
    work += [({"name": "t", "inputSchema": {}, "outputSchema": schema}, reply) for schema, reply, _ in OUTPUTS]
    child = subprocess.run([sys.executable, "-c", CHILD], input=json.dumps(work), capture_output=True, text=True)
    assert child.returncode == 0, child.stdout + child.stderr
    for said, (*_, expected) in zip(child.stdout.splitlines(), INPUTS + OUTPUTS, strict=True):
        assert expected in said


def test_ordinary_patterns_and_references_still_work():
    uuid = {"type": "string", "pattern": r"^\p{Hex}{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"}
    schema = taking({"$ref": "#/$defs/a.b~1c"}, **{"$defs": {"a.b/c": uuid}})
    assert Tool({"name": "t", "inputSchema": schema}).problem is None
    assert schemas.at(schema, ("x",)) == uuid
    assert schemas.violation(schema, {"x": "0" * 8 + "-0000" * 3 + "-" + "0" * 12}) is None
    assert "does not match" in schemas.violation(schema, {"x": "0"})
    keyed = {"patternProperties": {"^n": {"type": "integer"}}, "additionalProperties": False}
    assert [bool(schemas.violation(keyed, value)) for value in ({"n": 1}, {"n": ""}, {"m": 1})] == [False, True, True]
