"""`--judge`, against a stand-in for an OpenAI-compatible endpoint."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from blendcheck.cli import main
from blendcheck.scoring.report import DIMENSIONS

TOOLS = [{"name": "layer_delete", "description": "Delete a layer."}, {"name": "layer_hide", "description": "隐藏图层"}]
COHERENCE = ("disambiguation", "naming_consistency", "tool_count_appropriateness", "completeness")


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(request)
        of_a_tool = request["messages"][1]["content"].startswith("TOOL NAME")
        keys, score = (DIMENSIONS, 4) if of_a_tool else (COHERENCE, 3)
        scores = {key: {"score": score, "justification": f"Because of {key}."} for key in keys}
        answer = {"scores": scores, "annotation_contradiction": False, "shadowing_risks": [], "summary": "Fine."}
        reply = {"choices": [{"message": {"content": json.dumps(answer)}}]}
        allowed = self.headers["Authorization"] == "Bearer sesame"
        self.send_response(200 if allowed else 401)
        self.end_headers()
        self.wfile.write(json.dumps(reply if allowed else {"error": self.headers["Authorization"]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def asked(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("TDQS_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("TDQS_MODEL", "stand-in")
        monkeypatch.setenv("TDQS_API_KEY", "sesame")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server.asked
        server.shutdown()


def score(tools, *arguments):
    Path("tools.json").write_text(json.dumps(tools))
    return main(["score", "--file", "tools.json", "--json", "score.json", *arguments])


def test_the_model_is_not_asked_unless_told_to(asked):
    assert score(TOOLS) == 0
    assert asked == []


def test_the_judge_scores_every_language_and_the_server(asked, capsys):
    assert score(TOOLS, "--judge", "--fail-under", "4") == 0
    report = json.loads(Path("score.json").read_bytes())
    assert (report["method"], report["model"]) == ("judge", "stand-in")
    assert [(tool["tdqs"], tool["judged"], tool["flags"]) for tool in report["tools"]] == [(4, True, [])] * 2
    assert report["tools"][1]["reasons"]["usage_guidelines"]["evidence"] == ["Because of usage_guidelines."]
    assert report["server"]["coherence"] == {"score": 3, "summary": "Fine.", "overall": 3.7}
    assert "Judged by stand-in" in capsys.readouterr().out


def test_only_a_changed_definition_or_model_is_asked_again(asked, monkeypatch):
    score(TOOLS, "--judge")
    first = Path("score.json").read_bytes()
    score(TOOLS, "--judge")
    assert (len(asked), Path("score.json").read_bytes()) == (3, first)
    score([TOOLS[0], {**TOOLS[1], "description": "Hide a layer."}], "--judge")
    assert len(asked) == 5
    monkeypatch.setenv("TDQS_MODEL", "another")
    score(TOOLS, "--judge")
    assert len(asked) == 8


def test_a_damaged_cache_is_refilled(asked):
    score(TOOLS, "--judge")
    for file in Path(".blendcheck-cache").rglob("*.json"):
        file.write_text("{")
    assert (score(TOOLS, "--judge"), len(asked)) == (0, 6)


def test_a_refusal_is_reported_without_the_key(asked, monkeypatch, capsys):
    monkeypatch.setenv("TDQS_API_KEY", "wrong-secret")
    assert score(TOOLS, "--judge") == 2
    error = capsys.readouterr().err
    assert "answered 401" in error
    assert "wrong-secret" not in error


def test_there_is_no_default_endpoint(asked, monkeypatch, capsys):
    monkeypatch.delenv("TDQS_BASE_URL")
    assert score(TOOLS, "--judge") == 2
    assert "--judge needs TDQS_BASE_URL" in capsys.readouterr().err
