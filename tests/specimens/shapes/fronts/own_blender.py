"""It has no add-on, and starts a new Blender for each call."""

import subprocess

from mcp.server import MCPServer

server = MCPServer("shape")


@server.tool()
def list_objects(file: str) -> str:
    script = "import bpy; print(bpy.data.objects.keys())"
    return subprocess.check_output(["blender", "--background", file, "--python-expr", script], text=True)


if __name__ == "__main__":
    server.run()
