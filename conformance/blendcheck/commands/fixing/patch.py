"""Works out the edited files, and writes them as a patch."""

import ast
import difflib
import io
import re
import textwrap
import tokenize
from pathlib import Path

from blendcheck.commands.fixing.locate import BY_HAND, Dispatcher
from blendcheck.model.errors import CannotRun

TRANSACTION = Path(__file__).with_name("transaction.py")
LINE_LENGTH = 100


def edited_files(addon: Path, dispatcher: Dispatcher) -> dict[Path, bytes]:
    """The new contents of the dispatcher's file, and the file that goes beside it."""
    path = (addon if addon.is_dir() else addon.parent) / dispatcher.file
    data = path.read_bytes()
    encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    source = data.decode(encoding)
    if data.startswith(TRANSACTION.read_bytes()[:60]) or re.search(r"import Transactions\b", source):
        raise CannotRun(f"{path}: the calls already run in a transaction")
    module = "transaction" if dispatcher.in_package else re.sub(r"\W|^(?=\d)", "_", f"{path.stem}_transaction")
    while path.with_name(f"{module}.py").exists() or path.with_name(module).exists():
        module = f"call_{module}"
    edited = wrap_call(source, dispatcher, "." * dispatcher.in_package + module)
    return {path: edited.encode(encoding), path.with_name(f"{module}.py"): TRANSACTION.read_bytes()}


def wrap_call(source: str, dispatcher: Dispatcher, module: str) -> str:
    """Turn `handler(params)` into `TRANSACTIONS.wrap(command, handler)(params)`, and define what that needs."""
    tree = ast.parse(source)
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    call = next((node for node in calls if (node.end_lineno, node.end_col_offset) == dispatcher.span[2:]), None)
    if call is None:
        raise CannotRun(f"{dispatcher.file}:{dispatcher.span[0]} reaches the handlers without a call; {BY_HAND}")
    name = "TRANSACTIONS"
    while re.search(rf"\b{name}\b", source):
        name = f"CALL_{name}"
    lines = io.StringIO(source, newline="").readlines()
    newline = "\r\n" if lines[0].endswith("\r\n") else "\n"
    _insert(lines, call.func.end_lineno or 0, call.func.end_col_offset or 0, ")")
    _insert(lines, call.func.lineno, call.func.col_offset, f"{name}.wrap({dispatcher.command}, ")

    earlier = [node for node in tree.body if (node.end_lineno or 0) < call.lineno]
    imports = [node for node in earlier if isinstance(node, ast.Import | ast.ImportFrom)]
    after = (imports or earlier)[-1].end_lineno or 0 if earlier else 0
    alias = "CallTransactions" if re.search(r"\bTransactions\b", source) else "Transactions"
    added = [
        f"from {module} import Transactions" + f" as {alias}" * (alias != "Transactions"),
        "",
        f"{name} = {alias}(",
        *_set_argument("direct", dispatcher.direct, "These only read, or look after the undo history themselves."),
        *_set_argument("own_mode", dispatcher.own_mode, "These need the artist's mode, or set the mode or selection."),
        ")",
    ]
    lines[after:after] = [line + newline for line in added]
    return "".join(lines)


def _insert(lines: list[str], line: int, offset: int, text: str) -> None:
    """Python counts columns in bytes of UTF-8."""
    data = lines[line - 1].encode()
    lines[line - 1] = data[:offset].decode() + text + data[offset:].decode()


def _set_argument(name: str, commands: list[str], comment: str) -> list[str]:
    # NUL stands for a space inside a name, where no line may break. `ascii` escapes every real one.
    items = " ".join(_quoted(command).replace(" ", "\0") + "," for command in commands)
    rows = textwrap.wrap(items, LINE_LENGTH - 8, break_long_words=False, break_on_hyphens=False)
    body = ["        " + row.replace("\0", " ") for row in rows]
    return [f"    # {comment}", f"    {name}={{", *body, "    },"] if commands else []


def _quoted(text: str) -> str:
    return ascii(text) if '"' in text else f'"{ascii(text)[1:-1]}"'


def as_patch(files: dict[Path, bytes], folder: Path) -> bytes:
    """A plain unified diff: in a subfolder of a repository, `git apply` would skip the paths of git's own format."""
    patch = b""
    for path, new in files.items():
        name = path.relative_to(folder).as_posix().encode()
        old_name, old = (b"a/" + name, path.read_bytes()) if path.exists() else (b"/dev/null", b"")
        before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
        for line in difflib.diff_bytes(difflib.unified_diff, before, after, old_name + b"\t", b"b/" + name + b"\t"):
            patch += line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
    return patch
