"""Finds the places where an add-on can be altered, by rules about syntax that name no particular server."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, replace

PUSH = '__import__("bpy").ops.ed.undo_push(message="Early")'
REVERSAL = re.compile(r"rollback|undo|revers|\.keep$", re.IGNORECASE)


@dataclass(frozen=True)
class Edit:
    """Replaces a range of a file's bytes."""

    file: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Mutant:
    """`watched` is the expression whose evaluation shows that the mutant would make a difference."""

    id: str
    kind: str
    line: int
    edits: tuple[Edit, ...]
    watched: Edit


class Source:
    def __init__(self, folder, path):
        self.name, self.bytes = path.relative_to(folder).as_posix(), path.read_bytes()
        self.tree = ast.parse(self.bytes)
        self._lines = self.bytes.splitlines(keepends=True)

    def edit(self, node, template="{}"):
        """Replace the node with the template, in which {} stands for the node's own text."""
        start = sum(map(len, self._lines[: node.lineno - 1])) + node.col_offset
        end = sum(map(len, self._lines[: node.end_lineno - 1])) + node.end_col_offset
        return Edit(self.name, start, end, template.replace("{}", self.bytes[start:end].decode()))

    def insert(self, statement, code):
        """Put a line of code before the statement."""
        at = self.edit(statement).start
        return Edit(self.name, at, at, f"{code}\n{' ' * statement.col_offset}")

    def functions(self):
        for node in self.tree.body:
            members = node.body if isinstance(node, ast.ClassDef) else [node]
            yield from (member for member in members if isinstance(member, ast.FunctionDef))


def sources(folder):
    return [Source(folder, path) for path in sorted(folder.rglob("*.py"))]


def find(folder):
    """Every mutant that can be found without knowing the tools. An id survives changes to other functions."""
    found, counts = [], Counter()
    for source in sources(folder):
        for function in source.functions():
            for node in ast.walk(function):
                for kind, altered, template, watched in _alterations(node):
                    stem = f"{source.name}:{function.name}:{kind}"
                    counts[stem] += 1
                    edits = (source.edit(altered, template),)
                    found.append(Mutant(f"{stem}:{counts[stem]}", kind, node.lineno, edits, source.edit(watched)))
    return found


def moved_pushes(folder, mutants, pushers):
    """For each tool that reaches a push, a mutant in which that push comes first in the tool's handler instead."""
    for source in sources(folder):
        for handler in source.functions():
            pushes = [push for push in mutants if push.kind == "push-dropped" and handler.name in pushers(push)]
            if pushes:
                first = handler.body[1] if ast.get_docstring(handler) else handler.body[0]
                edits = (source.insert(first, PUSH), *(edit for push in pushes for edit in push.edits))
                name = f"{source.name}:{handler.name}:push-moved:1"
                yield handler.name, replace(pushes[0], id=name, kind="push-moved", line=first.lineno, edits=edits)


def marks(folder, mutants):
    """The edits that make each watched expression report to marks.py when it runs."""
    edits = []
    for place in {mutant.watched for mutant in mutants}:
        edits.append(replace(place, end=place.start, text=f"(_mark({key(place)!r}), "))
        edits.append(replace(place, start=place.end, text=")[1]"))
    marked = {edit.file for edit in edits}
    for source in sources(folder):
        if source.name in marked:
            body = source.tree.body[1:] if ast.get_docstring(source.tree) else source.tree.body
            first = next(node for node in body if getattr(node, "module", "") != "__future__")
            dots = "." * (source.name.count("/") + 1)
            edits.append(source.insert(first, f"from {dots}marks import mark as _mark"))
    return edits


def key(place):
    return f"{place.file}:{place.start}:{place.end}"


def apply(folder, edits):
    for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
        text = (folder / edit.file).read_bytes()
        (folder / edit.file).write_bytes(text[: edit.start] + edit.text.encode() + text[edit.end :])


def _alterations(node):
    """Yields the kind, the node to replace, its replacement and the expression to watch."""
    match node:
        case ast.Call(func=ast.Attribute(attr="undo_push")):
            yield "push-dropped", node, "set(['FINISHED'])", node
            yield "push-doubled", node, "({}, {})[1]", node
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="set"), args=[_, _, _]) as call):
            # A journal's set(owner, attribute, value) becomes a plain assignment.
            yield "reversal-dropped", call.func, "setattr", call
        case ast.Expr(value=ast.Call(func=ast.Attribute()) as call) if _notes_a_reversal(call):
            yield "reversal-dropped", call, "None", call
        case ast.If(body=[*_, ast.Raise(exc=ast.Call() as error)]):
            yield "validation-dropped", node.test, "False", error
        case ast.Return(value=ast.expr() as value):
            for table in ast.walk(value):
                for name in table.values if isinstance(table, ast.Dict) else ():
                    if isinstance(name, ast.Attribute) and name.attr == "name":
                        yield "ref-altered", name, '({} + ".001")', name


def _notes_a_reversal(call):
    method = ast.unparse(call.func)
    if method.endswith(("undo_push", ".undo")):
        return False
    takes_a_lambda = len(call.args) == 1 and isinstance(call.args[0], ast.Lambda)
    return bool(call.args and REVERSAL.search(method)) or (takes_a_lambda and call.func.attr in ("add", "append"))
