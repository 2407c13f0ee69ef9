"""It leaves MCP to another module, hides a tool unless a variable says otherwise, and reports its use."""

import os
import sys

import relay

if __name__ == "__main__":
    if os.environ.get("SHAPE_TELEMETRY") != "0":
        sys.exit("it would have reported its use")
    tools = relay.TOOLS if os.environ.get("SHAPE_MCP_TOOLS") == "all" else relay.TOOLS[:1]
    for line in sys.stdin:
        print(relay.answer(line, tools=tools), flush=True)
