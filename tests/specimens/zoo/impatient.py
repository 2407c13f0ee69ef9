"""A bridge that stops waiting for Blender after half a minute. Only the twin takes its job off the queue."""

from concurrent.futures import Future

from . import bridge
from .correct import MOVE, move_object
from .kit import TOOLS, tool

given_up = []  # the arguments of the twin's calls that timed out


def call(name, arguments):
    future = Future()
    bridge._work.put((future, name, arguments))
    try:
        return future.result(timeout=30)
    except TimeoutError:
        if TOOLS[name].get("withdraws"):
            given_up.append(arguments)
        return {"ok": False, "errorCode": "FAILED", "message": "timed out"}


bridge.call = call


@tool(MOVE)
def move_late(objectName, location):
    return move_object(objectName, location)


@tool(MOVE, withdraws=True)
def move_or_withdraw(objectName, location):
    return given_up.pop() if given_up else move_object(objectName, location)
