"""`blendcheck score`: its inputs, its output and its gates."""

import io
import json

import pytest

from blendcheck.cli import main

TOOLS = [
    {"name": "layer_delete", "description": "Delete a layer.", "inputSchema": {"properties": {"layer": {}}}},
    {
        "name": "layer_hide",
        "description": "Take a layer out of view — its pixels stay. To drop them for good, use layer_delete instead.",
        "inputSchema": {"properties": {"layer": {"description": "Its title."}}},
    },
]
LISTING = json.dumps({"tools": TOOLS}, ensure_ascii=False, indent=2)
REPLY = json.dumps({"jsonrpc": "2.0", "id": 2, "result": {"tools": TOOLS}})
HELLO = json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"serverInfo": {"name": "paint"}, "capabilities": {}}})


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *arguments):
        (tmp_path / "tools.json").write_bytes(content if isinstance(content, bytes) else content.encode())
        output = tmp_path / "out/score.json"
        code = main(["score", "--file", str(tmp_path / "tools.json"), "--json", str(output), *arguments])
        printed = capsys.readouterr()
        return code, printed.out + printed.err, json.loads(output.read_bytes()) if code < 2 else None

    return run


WRAPPINGS = {
    "list": json.dumps(TOOLS),
    "json-rpc": REPLY,
    "transcript": f'{HELLO}\n{{"jsonrpc": "2.0", "method": "notifications/initialized"}}\n{REPLY}\n',
    "event stream": f": ping\r\nevent: message\r\nid: 7\r\ndata: {REPLY}\r\n\r\n",
    "pages": json.dumps([{"tools": TOOLS[:1], "nextCursor": "1"}, {"tools": TOOLS[1:]}]),
    "json lines": "\n".join(map(json.dumps, TOOLS)),
    "snake case": LISTING.replace("inputSchema", "input_schema"),
    "functions": json.dumps([{"type": "function", "function": tool} for tool in TOOLS]).replace(
        "inputSchema", "parameters"
    ),
    "bom and crlf": LISTING.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": LISTING.encode("utf-16"),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_every_wrapping_gives_the_same_scores(run, wrapping):
    code, printed, report = run(WRAPPINGS[wrapping])
    assert (code, report["tools"]) == (0, run(LISTING)[2]["tools"])
    assert "nextCursor" not in printed


def test_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{HELLO}{REPLY}".encode())))
    assert main(["score", "--file", "-"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].startswith("paint: ")


def test_a_first_page_alone_is_pointed_out(run):
    assert "later pages are not scored" in run(json.dumps({"tools": TOOLS, "nextCursor": "2"}))[1]


def test_more_tools_than_tdqs_takes(run):
    assert run(json.dumps([{"name": f"tool_{number}"} for number in range(501)]))[2]["server"]["toolCount"] == 501


BAD = {
    "holds no tools": '{"tools": []}',
    "is not JSON: Expecting value: line 2": '{"tools":\n oops}',
    "is not JSON: 'utf-8' codec": b'{"name": "caf\xe9"}',
    "tool 2 is not an object": '[{"name": "a"}, 3]',
    "tool 1 (unnamed): name: Field required": '[{"description": "a"}]',
    "tool 1 (a): description: Input should be a valid string": '[{"name": "a", "description": 3}]',
    "tool 2 (a) has the name of an earlier tool": '[{"name": "a"}, {"name": "a"}]',
    "longer than the limit": json.dumps({"name": "a", "description": "a " * 60_000}),
    "(a) nests deeper than the limit": '{"name": "a", "inputSchema": ' + '{"a": ' * 200 + "1" + "}" * 201,
    "json nests deeper than the limit": "[" * 100_000,
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_is_refused_with_its_cause(run, message):
    code, printed, _ = run(BAD[message])
    assert code == 2
    assert message in printed


def test_a_missing_file(capsys, tmp_path):
    assert main(["score", "--file", str(tmp_path / "none.json")]) == 2
    assert "cannot read" in capsys.readouterr().err


def test_the_output_is_labelled_as_an_estimate_and_gives_reasons(run):
    _, printed, report = run(LISTING)
    assert report["method"] == "estimate"
    assert "offline estimate" in printed
    assert "- It never says when to use `layer_hide` instead." in printed


def test_one_tool_is_scored_and_explained_among_its_siblings(run):
    code, printed, report = run(LISTING, "--tool", "layer_delete")
    assert (code, report["server"]["toolCount"]) == (0, 1)
    assert report["tools"] == run(LISTING)[2]["tools"][:1]
    assert report["tools"][0]["description"] == "Delete a layer."
    assert "Say when to use `layer_hide` instead." in printed


def test_an_unknown_tool_is_refused(run):
    code, printed, _ = run(LISTING, "--tool", "layer_delte")
    assert code == 2
    assert "did you mean 'layer_delete'?" in printed


def test_control_characters_and_broken_unicode_stay_text(run):
    code, printed, _ = run(json.dumps({"name": "a\x1b[2J\nb", "description": "Paint \x1b[31m red \ud800 walls."}))
    assert code == 0
    assert "\x1b" not in printed
    assert r"a\x1b[2J\nb" in printed


def test_the_gates(run):
    server = run(LISTING)[2]["server"]
    assert run(LISTING, "--fail-under", str(server["score"]))[0] == 0
    assert run(LISTING, "--fail-under", str(server["score"] + 0.1))[0] == 1
    assert run(LISTING, "--fail-tool-under", str(server["min"]))[0] == 0
    code, printed, _ = run(LISTING, "--fail-tool-under", str(server["min"] + 0.1))
    assert code == 1
    assert printed.endswith(": layer_delete\n")


def test_a_tool_that_cannot_be_judged_passes_no_gate(run):
    listing = json.dumps({"name": "layer_delete", "description": "删除一个图层"})
    code, printed, report = run(listing)
    assert (code, report["server"]["score"]) == (0, None)
    assert "language that the estimate cannot judge" in printed
    assert run(listing, "--fail-under", "1")[0] == 1


@pytest.mark.parametrize("floor", ["nan", "B", "80"])
def test_a_gate_must_be_on_the_scale(run, capsys, floor):
    with pytest.raises(SystemExit):
        run(LISTING, "--fail-under", floor)
    assert "is not a number from 1 to 5" in capsys.readouterr().err
