import asyncio
import json
import urllib.error
import urllib.request

import mcp
import pytest

from .support import MALFORMED, http_server

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "0"}}


@pytest.fixture(scope="module")
def url(folder, env):
    with http_server(folder, env, "--connect") as url:
        yield url


def post(url, body, **headers):
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, body.encode(), headers)) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def status(url, **headers):
    return post(url, json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}), **headers)[0]


@pytest.mark.parametrize(("body", "code", "request_id"), MALFORMED)
def test_a_malformed_message_gets_a_json_rpc_error(url, body, code, request_id):
    http_status, answer = post(url, body)
    refusal = json.loads(answer)
    assert (http_status, refusal["error"]["code"], refusal["id"]) == (400, code, request_id)


def test_an_unknown_tool_is_a_protocol_error(url):
    async def call():
        async with mcp.Client(url) as client:
            with pytest.raises(mcp.MCPError, match="'nope'") as raised:
                await client.call_tool("nope", {})
        return raised.value.error.code

    assert asyncio.run(call()) == -32602


def test_the_sdk_client_gets_results_and_errors(url, artist):
    async def twice():
        async with mcp.Client(url) as client:
            return [await client.call_tool("object_create", {"name": "Crate", "type": "CUBE"}) for _ in range(2)]

    made, clash = asyncio.run(twice())
    assert (made.is_error, made.structured_content["refs"]) == (False, {"objectName": "Crate"})
    assert (clash.is_error, clash.structured_content["errorCode"]) == (True, "OBJECT_EXISTS")


def test_only_the_printed_url_works_and_not_from_a_web_page(url):
    root, secret, _ = url.rsplit("/", 2)
    assert root.startswith("http://127.0.0.1:")
    assert len(secret) >= 32
    assert status(url) == 200
    assert [status(f"{root}{path}") for path in ("/", "/mcp", "/guess/mcp")] == [404] * 3
    assert status(url, Host="example.invalid") == 421
    assert status(url, Origin="http://example.invalid") == 403
