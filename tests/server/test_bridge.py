"""The front and an artist's Blender, when one of them is slow, absent or gives up."""

import json
import socket
import stat
import sys

import pytest

from .support import MALFORMED, Artist, Client, environment, wait_for


@pytest.fixture(scope="module")
def impatient(folder, env, warm):
    with Client(folder, env, "--connect", "--timeout", "0.3") as client:
        yield client


def occupy(artist, folder):
    """Hold Blender's main thread, as a render does. Returns the function that lets it go."""
    busy, free = folder / "busy", folder / "free"
    for flag in (busy, free):
        flag.unlink(missing_ok=True)
    artist.write("import os, time\nopen('busy', 'w').close()\nwhile not os.path.exists('free'): time.sleep(0.005)")
    wait_for(busy.exists)
    return lambda: (free.touch(), artist.read())


def test_a_call_that_times_out_never_runs_later(impatient, artist, folder):
    impatient.ok("object_list")
    release = occupy(artist, folder)
    impatient.refused("BLENDER_BUSY", "object_create", name="Late", type="EMPTY")
    impatient.refused("BLENDER_BUSY", "object_create", name="Later", type="EMPTY")
    release()
    assert impatient.names() == ["Cube", "Floor", "Rig", "Target"]


def test_a_cancelled_call_never_runs_later(client, artist, folder):
    release = occupy(artist, folder)
    calls = [client.start("object_create", name=name, type="EMPTY") for name in ("Sent", "Queued")]
    client.request("ping", {})
    for call in reversed(calls):
        client.notify("notifications/cancelled", {"requestId": call})
    for _ in range(3):  # each answer shows that the front has got further
        client.request("ping", {})
    release()
    assert client.names() == ["Cube", "Floor", "Rig", "Target"]


def test_a_late_reply_answers_no_other_call(impatient, artist):
    artist("""
        import time
        def slow(*_):
            bpy.app.handlers.depsgraph_update_post.remove(slow)
            time.sleep(1)
        C.view_layer.update()
        bpy.app.handlers.depsgraph_update_post.append(slow)
    """)
    impatient.refused("OUTCOME_UNKNOWN", "object_create", name="Slow", type="EMPTY")
    artist("pass")
    assert impatient.ok("object_create", name="Next", type="EMPTY")["refs"] == {"objectName": "Next"}
    assert "Slow" in impatient.names()


def test_concurrent_calls_each_get_their_own_step_and_reply(client, artist):
    sent = {client.start("object_create", name=f"N{number}", type="CUBE"): f"N{number}" for number in range(20)}
    replies = [client.read() for _ in sent]
    assert {reply["id"]: reply["result"]["structuredContent"]["refs"]["objectName"] for reply in replies} == sent
    assert sorted(artist("= history()[1:]")) == sorted(f"Create object: {name}" for name in sent.values())


@pytest.mark.parametrize("secret", [{}, {"secret": "guess"}, {"secret": None}])
def test_the_bridge_runs_nothing_without_the_secret(client, env, secret):
    request = {"id": 1, "tool": "object_delete", "arguments": {"objectName": "Cube"}, "folder": ".", **secret}
    with socket.create_connection(("127.0.0.1", int(env["BLENDCHECK_SERVER_PORT"])), timeout=10) as line:
        line.sendall(json.dumps(request).encode() + b"\n")
        assert line.recv(100) == b""
    assert "Cube" in client.names()


def test_the_bridge_listens_on_loopback_only(artist):
    assert artist("= addon._bridge._listener.getsockname()[0]") == "127.0.0.1"


@pytest.mark.skipif(sys.platform == "win32", reason="the profile folder's ACL does this on Windows")
def test_only_the_user_can_read_the_secret(warm, folder):
    (secret,) = (folder / ".blendcheck-server").glob("*.secret")
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600


def test_the_front_waits_for_blender_and_survives_its_restart(tmp_path):
    env = environment(tmp_path)
    with Client(tmp_path, env, "--connect") as client:
        assert "batch" in client.tools
        assert "Start Blender" in client.refused("BLENDER_UNAVAILABLE", "object_list")["message"]
        with Artist(tmp_path, env) as artist:
            artist("pass")
            client.ok("object_list")
            artist("addon.unregister()")
            client.refused("BLENDER_UNAVAILABLE", "object_list")
            artist("addon.register()")
            client.ok("object_list")


def test_an_endless_line_is_refused_and_the_next_is_served(client):
    client.start("object_create", name="x" * 40_000_000)
    assert "33554432" in client.read()["error"]["message"]
    client.ok("object_list")


def test_an_unknown_tool_is_a_protocol_error(client):
    error = client.request("tools/call", {"name": "nope"})["error"]
    assert error["code"] == -32602
    assert "'nope'" in error["message"]


@pytest.mark.parametrize(("line", "code", "request_id"), MALFORMED)
def test_a_malformed_message_is_answered_and_the_next_is_served(client, line, code, request_id):
    print(line, file=client.process.stdin, flush=True)
    ping = client.send("ping", {})
    refusal = client.read()
    assert (refusal.get("error", {}).get("code"), refusal["id"]) == (code, request_id)
    assert client.read()["id"] == ping


def test_a_lone_surrogate_outside_the_arguments_is_answered(client):
    for method, params in [("\ud800", {}), ("tools/call", {"name": "\ud800"})]:
        assert client.request(method, params)["error"]["code"] in (-32600, -32601, -32602)
    assert (
        "result" not in (reply := client.request("tools/call", {"name": "undo", "arguments": {"\ud800": 1}}))
        or (reply["result"]["isError"])
    )
    client.ok("object_list")
