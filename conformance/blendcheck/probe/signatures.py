"""Works out a tool's inputs from the add-on's function of the same name, when the server publishes none."""

import ast
import re
from typing import Any

from blendcheck.model.requests import answers
from blendcheck.model.requests import signatures as requests
from blendcheck.probe import rewrite

_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "dict": "object"}
_SEQUENCES = ("list", "tuple", "sequence")


@answers(requests.Describe)
def describe(tool: str) -> dict[str, Any] | None:
    """The `inputSchema` and `description` that the function's signature and docstring amount to."""
    for module in rewrite.modules.values():
        source = "\n".join(module.lines)
        for node in ast.walk(ast.parse(source)) if f"def {tool}(" in source else ():
            if isinstance(node, ast.FunctionDef) and node.name == tool:
                inputs = [argument for argument in node.args.args if argument.arg != "self"]
                schema = {
                    "type": "object",
                    "properties": {item.arg: _schema(item.annotation) for item in (*inputs, *node.args.kwonlyargs)},
                    "required": [item.arg for item in inputs[: len(inputs) - len(node.args.defaults)]],
                }
                return {"inputSchema": schema, "description": ast.get_docstring(node) or ""}
    return None


def _schema(annotation: ast.expr | None) -> dict[str, Any]:
    names = re.findall(r"\w+", ast.unparse(annotation).lower()) if annotation else []
    known = [name for name in names if name in _TYPES or name in _SEQUENCES]
    if known and known[0] in _SEQUENCES:
        return {"type": "array", "items": {"type": _TYPES[known[1]]} if known[1:] and known[1] in _TYPES else {}}
    return {"type": _TYPES[known[0]]} if known else {}
