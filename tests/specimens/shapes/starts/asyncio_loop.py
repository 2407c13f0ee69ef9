"""A timer turns an asyncio loop, which begins to listen only then."""

import asyncio
import os

import bpy

from . import bridge

loop = asyncio.new_event_loop()


async def handle(reader, writer):
    writer.write(bridge.answer(await reader.readline()))
    writer.close()


def turn():
    loop.run_until_complete(asyncio.sleep(0))
    return 0.01


def register():
    turn.listening = loop.create_task(asyncio.start_server(handle, "127.0.0.1", int(os.environ["SHAPE_PORT"])))
    bpy.app.timers.register(turn, persistent=True)
