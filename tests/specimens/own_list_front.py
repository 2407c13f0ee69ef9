"""A front with its own list of tools, which connects to the bridge anew for each call.

Its arguments are the bridge's port, and the tools; a name that ends in `?` declares readOnlyHint. If the file that
MOVED names holds a port, it goes there instead, and it writes the port in MOVE_TO to that file for its next start.
"""

import json
import os
import sys
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

port, *names = sys.argv[1:]
if "MOVED" in os.environ:
    moved = Path(os.environ["MOVED"])
    port = moved.read_text() if moved.exists() else port
    moved.write_text(os.environ["MOVE_TO"])
TOOLS = {
    name.rstrip("?"): {"inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True} if "?" in name else {}}
    for name in names
}


def call(name, arguments):
    if name not in TOOLS:
        return {"ok": False, "message": "no such tool"}
    try:
        sent = {"tool": "list_objects" if name == "get_object_count" else name, "arguments": arguments}
        with urlopen(f"http://127.0.0.1:{port}/call", json.dumps(sent).encode()) as response:
            envelope = json.load(response)
    except (URLError, ConnectionError) as error:
        return {"ok": False, "message": str(error)}
    return {"ok": True, "refs": {}} if name == "get_object_count" else envelope


for line in sys.stdin:
    request = json.loads(line)
    result = {"protocolVersion": "2024-11-05", "tools": [{"name": name, **tool} for name, tool in TOOLS.items()]}
    if request["method"] == "tools/call":
        envelope = call(request["params"]["name"], request["params"]["arguments"])
        result = {"content": [{"type": "text", "text": json.dumps(envelope)}], "isError": not envelope["ok"]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
