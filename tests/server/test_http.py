import asyncio
import json
import urllib.error
import urllib.request

import mcp
import pytest

from .support import http_server

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "0"}}


@pytest.fixture(scope="module")
def url(folder, env):
    with http_server(folder, env, "--connect") as url:
        yield url


def status(url, **headers):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(urllib.request.Request(url, body.encode(), headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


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
