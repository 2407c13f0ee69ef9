"""Uses `bpy.app.timers` in each way that an add-on may, and writes what happens to facts.json.

It runs as an add-on under blendcheck's stand-in, and as a plain script in a Blender window. Both must give
timer_facts.json.
"""

import json
from pathlib import Path

import bpy

FACTS = {}
RETURNS = [None, 0, 0.0, -1, -0.5, False, "0", {"FINISHED"}, (0,)]


def attempt(action):
    try:
        return repr(action())
    except Exception as error:
        return type(error).__name__


def counted(label, value=None, times=3):
    """A callback that counts its runs, and returns `value` until it has run often enough."""
    FACTS[label] = 0

    def callback():
        FACTS[label] += 1
        return value if FACTS[label] < times else None

    return callback


class Bridge:
    def poll(self):
        return None


def register():
    timers = bpy.app.timers
    for value in RETURNS:
        timers.register(counted(f"returns {value!r}", value))

    twice = counted("registered twice")
    timers.register(twice)
    timers.register(twice)
    removed_once = counted("registered twice, unregistered once")
    timers.register(removed_once)
    timers.register(removed_once)
    timers.unregister(removed_once)

    bridge = Bridge()
    timers.register(bridge.poll)
    FACTS["a method is found again"] = timers.is_registered(bridge.poll)
    FACTS["a method is unregistered"] = attempt(lambda: timers.unregister(bridge.poll))
    FACTS["an unknown function is unregistered"] = attempt(lambda: timers.unregister(print))
    FACTS["a number is registered"] = attempt(lambda: timers.register(1))
    FACTS["the interval is positional"] = attempt(lambda: timers.register(print, 1))
    FACTS["the interval is text"] = attempt(lambda: timers.register(print, first_interval="1"))

    def looks_at_itself():
        FACTS["registered while it runs"] = timers.is_registered(looks_at_itself)
        context = bpy.context
        FACTS["context"] = {name: bool(getattr(context, name, None)) for name in ("window", "screen", "area", "object")}

    count_raises, count_leaving, count_renewing = counted("raises"), counted("leaves", 0), counted("renews", 0)

    def raises():
        count_raises()
        raise RuntimeError("on purpose")

    def unregisters_itself():
        timers.unregister(unregisters_itself)
        return count_leaving()

    def registers_itself():
        if count_renewing() is not None:
            timers.register(registers_itself)

    for callback in (looks_at_itself, raises, unregisters_itself, registers_itself):
        timers.register(callback)
    timers.register(counted("countdown", 0, times=20))


def finish():
    if FACTS["countdown"] < 20:
        return 0.01
    Path("facts.part").write_text(json.dumps(FACTS))
    Path("facts.part").rename("facts.json")
    return None


if __name__ == "__main__":
    register()
bpy.app.timers.register(finish, first_interval=0.2)
