"""What the harness makes of configs, replies, tables and schemas. None of this needs Blender."""

import json
import re

import pytest

from blendcheck.cases import hazards, values
from blendcheck.checks.rules import undo
from blendcheck.client import reply, schemas
from blendcheck.client.tool import Tool, failure_modes
from blendcheck.model import config
from blendcheck.model.case import Dialect
from blendcheck.model.errors import CannotRun
from blendcheck.reports.causes import find_causes
from blendcheck.reports.findings import blocks

MINIMAL = '[server]\ncommand = ["x"]\n[blender]\naddon = "a"\n'


def load(tmp_path, text, name="blendcheck.toml"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return config.find(folder=tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[server", "not valid TOML"),
        ("", "server: Field required"),
        (MINIMAL.encode("utf-16"), "not UTF-8"),
        (MINIMAL + "adon = 1", "unknown key 'adon'; did you mean 'addon'?"),
        (MINIMAL.replace('["x"]', '"x y"'), "server.command: Input should be a valid list"),
        (MINIMAL + "[tools.t]\ncases = [{ fixture = 'stge' }]", "did you mean 'stage'?"),
        (MINIMAL + "[tools.t]\ncases = [{ arguments = { day = 2020-01-01 } }]", "tools.t.cases.0.arguments.day"),
        (MINIMAL + "[tools.t]\ncases = [{ arguments = { x = nan } }]", "nan"),
        (MINIMAL + "[dialect]\nerror_text = '('", "dialect.error_text"),
        (MINIMAL + "fixtures = ['gone.blend']", "gone.blend does not exist"),
        (MINIMAL + "env = { X = true }", "blender.env.X: Input should be a valid string"),
        (MINIMAL + "env = { X = '{PORT}' }", "blender.env.X: {PORT} is no placeholder; did you mean {port}?"),
        ("version = 2\n" + MINIMAL, "version"),
        ("a = " + "[" * 5000 + "]" * 5000, "nest"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_config_names_its_fault(tmp_path, text, message):
    with pytest.raises(CannotRun, match=re.escape(message)):
        load(tmp_path, text)


def test_no_config_points_to_init(tmp_path):
    with pytest.raises(CannotRun, match="blendcheck init"):
        load(tmp_path, "[project]", "pyproject.toml")


def test_a_config_saved_on_windows_or_kept_in_pyproject_is_the_same(tmp_path):
    nested = load(
        tmp_path,
        MINIMAL.replace("[server", "[tool.blendcheck.server").replace("[blender", "[tool.blendcheck.blender"),
        "pyproject.toml",
    )
    assert config.load((tmp_path / "pyproject.toml").rename(tmp_path / "x.toml")).model_dump() == nested.model_dump()
    windows = load(tmp_path, "\ufeff" + MINIMAL.replace("\n", "\r\n"))
    assert nested.model_dump() == windows.model_dump() == load(tmp_path, MINIMAL).model_dump()


def text_result(body, **more):
    return {"content": [{"type": "text", "text": body if isinstance(body, str) else json.dumps(body)}], **more}


@pytest.mark.parametrize(
    ("result", "dialect", "expected"),
    [
        (text_result({"ok": False, "errorCode": "X"}), None, (False, "X", {})),
        ({"structuredContent": {"ok": True, "refs": {"a": "b"}}}, None, (True, None, {"a": "b"})),
        (text_result("Error: no such object"), None, (False, None, {})),
        (text_result("Created Error Cube"), None, (True, None, {})),
        (text_result("Nope", isError=True), Dialect(), (False, None, {})),
        (text_result("Oops"), Dialect(error_text="^Oops"), (False, None, {})),
        (
            text_result({"done": False, "why": {"id": 4}}),
            Dialect(success="done", code="why.id", names="x"),
            (False, "4", {}),
        ),
        (
            {"structuredContent": {"result": {"context": {"name": "A"}}}},
            Dialect(names="context"),
            (True, None, {"name": "A"}),
        ),
    ],
)
def test_replies_are_read_in_their_dialect(result, dialect, expected):
    answer = reply.read(result, dialect)
    assert (answer.ok, answer.code, answer.refs) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Does it.\n\nFailure modes:\n  NOT_FOUND — no object; unchanged\n  INVALID_PARAMS — bad XYZ value; unchanged",
        "Failure modes:\r\n- `NOT_FOUND`: no object\r\n- `INVALID_PARAMS`: bad",
        "**Failure modes:** NOT_FOUND - no object; unchanged. INVALID_PARAMS -- bad; unchanged.",
        "## Failure Modes\r\n\r\n- NOT_FOUND: no object\r\n- INVALID_PARAMS: bad",
        "Failure modes:\n| NOT_FOUND | no object |\n| INVALID_PARAMS | bad |",
    ],
)
def test_failure_mode_tables_as_people_type_them(text):
    assert list(failure_modes(text)) == ["NOT_FOUND", "INVALID_PARAMS"]


def tool(name, description="", **properties):
    return Tool({"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}})


@pytest.mark.parametrize(
    ("unsafe", "hazard"),
    [
        (tool("executeBlenderCode"), "code"),
        (tool("do_it", script={}), "code"),
        (tool("blender_restart"), "quits"),
        (tool("search_assets", "Search Poly Haven."), "network"),
        (tool("make_model", "Uses your credits."), "money"),
    ],
)
def test_unsafe_tools_are_recognised(unsafe, hazard):
    assert hazard in hazards.of(unsafe)


@pytest.mark.parametrize(
    "name", ["exit_sculpt_mode", "disconnect_shader_nodes", "create_point_cloud", "set_rotation_order", "reload_image"]
)
def test_harmless_tools_are_not(name):
    assert hazards.of(tool(name, "Does it. To run Python code, use another tool.")) is None


@pytest.mark.parametrize(
    "harmless",
    [tool("export_scene", "Writes a file for online viewers."), tool("plan_shot", prompt={"type": "string"})],
)
def test_a_passing_mention_is_no_hazard(harmless):
    assert hazards.of(harmless) is None


def test_a_closed_network_excuses_only_the_network():
    assert hazards.of(tool("download_model"), is_offline=True) is None
    assert "money" in hazards.of(tool("download_model", "Uses your credits."), is_offline=True)


def test_generated_paths_ignore_defaults_and_stay_in_the_scratch_folder():
    node = {"type": "string", "default": "/home/me/out.png", "examples": ["../out.png"]}
    paths = list(values.candidates(tool("render_image"), "filepath", node, seed=0))
    assert paths[0] == "{tmp}/Fresh.png"
    assert all(re.fullmatch(r"\{tmp\}/\w+\.\w+", path) for path in paths)


@pytest.mark.parametrize(
    "node",
    [
        {"type": "string", "pattern": "^#[0-9a-f]{6}$"},
        {"type": "integer", "minimum": 700, "multipleOf": 13},
        {"type": "array", "prefixItems": [{"type": "string"}, {"type": "integer"}], "minItems": 2, "maxItems": 2},
        {"type": "array", "items": [{"type": "number"}] * 3, "minItems": 3, "maxItems": 3},
    ],
)
def test_a_value_is_found_for_a_narrow_schema(node):
    assert schemas.violation(node, next(values.candidates(tool("t"), "x", node, seed=0))) is None


def result_with(tool_name, title):
    found = undo.NO_STEP.broken_by(None, title)
    return {"tool": tool_name, "check": "undo-step", "case": "", "status": "fail", "message": "", "findings": [found]}


def test_one_cause_across_many_tools_reads_as_one():
    (cause,) = find_causes([result_with(f"tool_{number}", f"no step {number}") for number in range(200)])
    assert (len(cause["tools"]), cause["clears"]) == (200, 200)


def test_text_from_a_server_cannot_steer_the_terminal():
    (block,) = blocks([result_with("a\x1b[2J", "b\nOK: all pass\ud800")])
    assert all(line.isprintable() for line in block.splitlines())
    assert "\nOK" not in block
