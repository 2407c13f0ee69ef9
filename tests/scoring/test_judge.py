"""`--judge`, against a stand-in for an OpenAI-compatible endpoint."""

import json
import threading
import time
from email.utils import formatdate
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
        if refusal := self.server.refuse(request, of_a_tool):
            status, headers, text = refusal
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(text.encode())
            return
        keys, score = (DIMENSIONS, 4) if of_a_tool else (COHERENCE, 3)
        scores = {key: {"score": score, "justification": f"Because of {key}."} for key in keys}
        answer = {"scores": scores, "annotation_contradiction": False, "shadowing_risks": [], "summary": "Fine."}
        text = json.dumps(answer) if "response_format" in request else f"Here:\n```json\n{json.dumps(answer)}\n```"
        reply = {"choices": [{"message": {"content": text}}]}
        allowed = self.headers["Authorization"] == "Bearer sesame"
        self.send_response(200 if allowed else 401)
        self.end_headers()
        self.wfile.write(json.dumps(reply if allowed else {"error": self.headers["Authorization"]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.refuse = [], lambda request, of_a_tool: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("TDQS_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("TDQS_MODEL", "stand-in")
        monkeypatch.setenv("TDQS_API_KEY", "sesame")
        yield server
        server.shutdown()


@pytest.fixture
def asked(endpoint):
    return endpoint.asked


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


@pytest.mark.parametrize("as_date", [False, True])
def test_nothing_is_asked_before_retry_after(endpoint, as_date):
    opens = int(time.time()) + 3

    def limit(request, of_a_tool):
        if len(endpoint.asked) == 1 or time.time() < opens:
            return 429, {"Retry-After": formatdate(opens, usegmt=True) if as_date else "3"}, "slow down"
        return None

    endpoint.refuse = limit
    assert score(TOOLS[:1], "--judge") == 0
    assert len(endpoint.asked) == 3  # The refused request, its repeat, and the coherence.


def test_a_very_long_wait_is_reported(endpoint, capsys):
    endpoint.refuse = lambda *_: (429, {"Retry-After": "86400"}, "")
    assert score(TOOLS, "--judge") == 2
    assert "asks to wait 86,400 s" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("refused", "message", "kept"),
    [
        ({"temperature"}, "'temperature' does not support 0", {"response_format"}),
        ({"response_format"}, "json_object is not supported", {"temperature"}),
        ({"temperature", "response_format"}, "bad request", set()),
    ],
)
def test_a_refused_setting_is_left_out_from_then_on(endpoint, refused, message, kept):
    endpoint.refuse = lambda request, _: (400, {}, message) if refused & request.keys() else None
    assert score(TOOLS[:1], "--judge") == 0
    assert [request.keys() - {"model", "messages"} for request in endpoint.asked[1:]] == [kept, kept]


def test_the_tool_scores_are_kept_when_only_coherence_fails(endpoint, capsys):
    endpoint.refuse = lambda _, of_a_tool: None if of_a_tool else (413, {}, "too many tokens")
    assert score(TOOLS, "--judge", "--fail-under", "4") == 0
    server = json.loads(Path("score.json").read_bytes())["server"]
    assert (server["score"], "coherence" in server) == (4, False)
    assert "too many tokens" in server["coherenceError"]
    assert "No coherence score" in capsys.readouterr().out


def test_an_answer_in_the_wrong_shape_is_sent_back(endpoint):
    wrong = json.dumps({"choices": [{"message": {"content": '{"scores": 5}'}}]})
    endpoint.refuse = lambda *_: (200, {}, wrong) if len(endpoint.asked) == 1 else None
    assert score(TOOLS[:1], "--judge") == 0
    assert endpoint.asked[1]["messages"][2] == {"role": "assistant", "content": '{"scores": 5}'}


def test_a_loopback_endpoint_is_not_reached_through_a_proxy(endpoint, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as proxy:
        proxy.asked, proxy.refuse = [], endpoint.refuse
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        code = score(TOOLS, "--judge")
        proxy.shutdown()
    assert (code, len(endpoint.asked), proxy.asked) == (0, 3, [])


def test_only_the_chosen_tool_is_sent(asked):
    assert score(TOOLS, "--judge", "--tool", "layer_hide") == 0
    [request] = asked
    assert "layer_delete" in request["messages"][1]["content"]
    assert "Delete a layer." not in request["messages"][1]["content"]
