"""It lists a tool only after a call has enabled its toolset."""

import sys

import relay

tools = [
    relay.TOOLS[0],
    {"name": "list_toolsets", "inputSchema": {"type": "object"}},
    {"name": "enable_toolset", "inputSchema": relay.NAMED},
]


def call(name, arguments):
    if name == "enable_toolset" and arguments["name"] == "editing":
        tools.append(relay.TOOLS[1])
    if "toolset" in name:
        return {"toolsets": [{"name": "empty"}, {"name": "editing"}]}
    return relay.over_socket(name, arguments)


if __name__ == "__main__":
    for line in sys.stdin:
        print(relay.answer(line, call, tools), flush=True)
