"""The registries, and everything that is generated from them."""

import ast
import re
import statistics
import subprocess
import sys
import tomllib
import zipfile

import jsonschema

import blendcheck_server
from blendcheck_server.addon.contract import REF_KEYS, Code
from blendcheck_server.addon.registry import TOOLS

from .support import ROOT, TRANSPORT_CODES, step

SOURCES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "server").rglob("*.py")}


def parameters(schema):
    """Every named parameter, at any depth."""
    for key, spec in schema.get("items", schema).get("properties", {}).items():
        yield key, spec
        yield from parameters(spec)


def test_every_code_in_use_is_registered_and_every_registered_code_is_in_use():
    used = {name for source in SOURCES.values() for name in re.findall(r"\bCode\.([A-Z_]+)", source)}
    assert used == {code.name for code in Code}
    documented = {code.name for tool in TOOLS.values() for code in tool.failures}
    assert used - documented == {*TRANSPORT_CODES, "UNKNOWN_TOOL"}


def test_every_ref_key_has_a_producer_and_a_consumer():
    assert len(TOOLS) <= 24
    assert {key for tool in TOOLS.values() if tool.name != "batch" for key in tool.refs} == REF_KEYS.keys()
    assert {key for tool in TOOLS.values() for key in tool.input_schema["properties"]} >= REF_KEYS.keys()


def test_definitions_are_valid_described_and_short(client):
    for tool in client.tools.values():
        for schema in (tool["inputSchema"], tool["outputSchema"]):
            jsonschema.Draft202012Validator.check_schema(schema)
        assert [key for key, spec in parameters(tool["inputSchema"]) if not spec.get("description")] == []
        mentioned = set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", tool["description"]))
        assert mentioned <= client.tools.keys(), tool["name"]
    assert statistics.median(len(tool["description"].split()) for tool in client.tools.values()) < 120


def test_the_add_on_imports_only_what_blender_has():
    for path, source in SOURCES.items():
        for node in ast.walk(ast.parse(source)) if "addon" in path.parts else ():
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                for name in [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                    assert name.partition(".")[0] in {*sys.stdlib_module_names, "numpy"}, path


def test_the_front_loads_neither_blender_nor_the_harness():
    script = "import sys, blendcheck_server.cli, blendcheck_server.front\n"
    script += "print({'bpy', 'numpy', 'blendcheck'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_extension_holds_the_add_on_at_the_project_version(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "build_extension.py", tmp_path], check=True)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    with zipfile.ZipFile(tmp_path / f"blendcheck_server-{version}.zip") as archive:
        assert {"__init__.py", "blender_manifest.toml", "tools/batch.py"} <= set(archive.namelist())
    assert blendcheck_server.__version__ == version


def test_the_tables_in_the_docs_are_current():
    ended = subprocess.run(
        [sys.executable, ROOT / "scripts" / "server_docs.py", "--check"], capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr


def test_the_example_tool_in_the_docs_works(client, artist):
    page = (ROOT / "docs" / "reference-server.md").read_text(encoding="utf-8")
    example = re.search("```python\n(.*?)```", page, re.DOTALL)[1]
    artist(f"exec({example!r}, {{**vars(addon.tools.objects), 'flag': addon.schema.flag}})")
    client.ok("batch", commands=[step("object_hide", objectName="Cube")])
    assert artist("del addon.registry.TOOLS['object_hide']\n= D.objects['Cube'].hide_render")
