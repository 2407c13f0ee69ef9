"""Times the reference server beside a bare SDK server and beside dcc-mcp-blender, and times batches.

One SDK client calls the servers in turn, so that they all meet the same machine load: ten calls in a row, and
one at a time, which hides any wait that a server imposes between calls. The peer is other people's code, so
`--peer-python` is taken only in a network namespace: run this under `unshare -npf --mount-proc`, with loopback up.
"""

import argparse
import asyncio
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

from mcp import Client, StdioServerParameters

CALLS = 50
SCENE_SIZES = (0, 1000, 5000)
PEER_SETTINGS = {"DISABLE_TELEMETRY": "1", "DCC_MCP_DISABLE_TELEMETRY": "1", "DCC_MCP_GATEWAY_PORT": "0"}

SCENE = """
import sys, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_cube_add()
first = bpy.context.object
for number in range(int(sys.argv[2]) - 1):
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(f"Old {number:05}", first.data.copy()))
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
"""

# The least that any server must do: no bridge, no validation, no rollback, no journal.
FLOOR = """
import asyncio, sys
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

async def main():
    async with stdio_server() as (incoming, outgoing):
        import bpy, bmesh
        if sys.argv[1:]:
            bpy.ops.wm.open_mainfile(filepath=sys.argv[2])
        else:
            bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.ed.undo_push(message="Original")

        async def list_tools(context, params):
            return types.ListToolsResult(tools=[types.Tool(name="object_create", input_schema={"type": "object"})])

        async def call_tool(context, params):
            name = params.arguments["name"]
            mesh, shape = bpy.data.meshes.new(name), bmesh.new()
            shape.loops.layers.uv.new("UVMap")
            bmesh.ops.create_cube(shape, size=2, calc_uvs=True)
            shape.to_mesh(mesh)
            bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))
            bpy.ops.ed.undo_push(message="Create object")
            return types.CallToolResult(content=[types.TextContent(type="text", text=name)])

        server = Server("floor", on_list_tools=list_tools, on_call_tool=call_tool)
        await server.run(incoming, outgoing, server.create_initialization_options())

asyncio.run(main())
__import__("os")._exit(0)
"""
REFERENCE = ["-m", "blendcheck_server", "--timeout", "600"]


def stdio(arguments, folder):
    return Client(StdioServerParameters(command=sys.executable, args=arguments, cwd=folder, env={"HOME": str(folder)}))


async def timed(client, tool, arguments):
    started = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    elapsed = time.perf_counter() - started
    assert not result.is_error, result
    return elapsed * 1000


def cube(number):
    return {"name": f"New {number:05}", "type": "CUBE"}


async def start_peer(stack, python, folder):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder), **PEER_SETTINGS}
    command = [python, "-c", "import bpy; from dcc_mcp_blender.blender_bootstrap import main; main(0)"]
    process = stack.enter_context(
        subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    )
    stack.callback(process.kill)
    url = next(line for line in process.stdout if line.startswith("MCP_URL=")).partition("=")[2].strip()
    assert url.startswith("http://127.0.0.1:"), url
    client = await stack.enter_async_context(Client(url, mode="legacy"))
    await timed(client, "load_skill", {"skill_name": "blender-objects"})
    # The client looks for the output schema of an unlisted tool on every call, which would count against the server.
    page, names = await client.list_tools(), []
    while True:
        names += [tool.name for tool in page.tools]
        if not page.next_cursor:
            return client, next(name for name in names if name.endswith("create_object"))
        page = await client.list_tools(cursor=page.next_cursor)


async def single_calls(size, folder, peer_python, burst):
    options = []
    if size:
        options = ["--file", str(folder / f"{size}.blend")]
        subprocess.run([sys.executable, "-c", SCENE, options[1], str(size)], check=True, stdout=subprocess.DEVNULL)
    async with AsyncExitStack() as stack:
        floor = await stack.enter_async_context(stdio(["-c", FLOOR, *options], folder))
        ours = await stack.enter_async_context(stdio([*REFERENCE, *options], folder))
        await timed(ours, "scene_inspect", {})  # waits for Blender
        calls = {
            "reference": lambda number: timed(ours, "object_create", cube(number)),
            "floor": lambda number: timed(floor, "object_create", cube(number)),
        }
        if peer_python and not size:
            peer, create = await start_peer(stack, peer_python, folder)
            calls["dcc-mcp-blender"] = lambda number: timed(peer, create, {"name": cube(number)["name"]})
        times = {name: [] for name in calls}
        for first in range(0, CALLS, burst):
            for name, call in calls.items():
                times[name] += [await call(number) for number in range(first, first + burst)]
    medians = {name: statistics.median(samples) for name, samples in times.items()}
    print(f"create a cube among {size} objects, median of {CALLS}, {burst} in a row")
    for name, median in medians.items():
        print(f"  {name:26}{median:9.2f} ms   reference / this = {medians['reference'] / median:.2f}")


def rig_step(number):
    """Four kinds of step in turn, as when building many small rigged props."""
    return [
        {"command": "object_create", "params": {"name": f"Rig {number}", "type": "ARMATURE"}},
        {
            "command": "bone_add",
            "params": {"objectName": {"$step": number - 1}, "boneName": "Root", "head": [0, 0, 0], "tail": [0, 0, 1]},
        },
        {
            "command": "socket_add",
            "params": {"objectName": {"$step": number - 1}, "boneName": "Root", "socketName": f"Hook {number}"},
        },
        {"command": "material_create", "params": {"name": f"Paint {number}"}},
    ][number % 4]


async def batches(folder):
    kinds = {"cubes": lambda number: {"command": "object_create", "params": cube(number)}, "rigged props": rig_step}
    async with stdio(REFERENCE, folder) as client:
        await timed(client, "scene_inspect", {})
        for kind, step in kinds.items():
            times = {200: [], 2000: []}
            for _ in range(5):
                for length, samples in times.items():
                    samples.append(await timed(client, "batch", {"commands": [step(n) for n in range(length)]}))
                    await timed(client, "undo", {})
            short, long = (statistics.median(samples) for samples in times.values())
            print(f"batch of {kind}: 200 steps {short:.0f} ms, 2000 steps {long:.0f} ms ({long / short:.1f}x)")
            if kind == "cubes":
                cubes = short
        singly = sum([await timed(client, "object_create", cube(number)) for number in range(200)])
        print(f"200 cubes by single calls: {singly:.0f} ms ({singly / cubes:.1f}x the batch)")


async def main(options, folder):
    peer_python = options.peer_python
    if peer_python and any(name != "lo" for _, name in socket.if_nameindex()):
        sys.exit("--peer-python needs a network namespace with only loopback in it")
    await single_calls(0, folder, peer_python, burst=1)
    for size in options.sizes:
        await single_calls(size, folder, peer_python, burst=10)
    await batches(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python that has bpy and dcc-mcp-blender 0.2.26")
    parser.add_argument("--sizes", type=int, nargs="*", default=SCENE_SIZES, help="objects in each scene")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(parser.parse_args(), Path(scratch)))
