"""Operations behind a gateway: ZOO_STEPS picks a list of steps, and otherwise it is search and execute."""

import os

from .kit import NAME, Refusal, assign, find, step, tool

FLAGS = {"show_name": "label", "show_wire": "overlay", "show_axis": "overlay", "show_bounds": "box"}
PAGE = 2


def run(operation, arguments):
    if operation not in FLAGS:
        raise Refusal("FAILED", f"no operation {operation}")
    obj = find(arguments["objectName"])
    with step(push=operation != "show_wire") as on_failure:
        assign(on_failure, obj, operation, True)
    return {"objectName": obj.name}


if os.environ.get("ZOO_STEPS"):

    @tool({}, optional={"operation": NAME})
    def discover(operation=None):
        if operation:
            return {"args": {"objectName": "existing object name", "note": "optional [x,y,z]"}}
        return {"run_python": "Runs any code", **{name: f"Draws the {what}" for name, what in FLAGS.items()}}

    @tool({"steps": {"type": "array", "items": {"type": "object"}}}, description="Runs {'op': name, ...inputs} steps.")
    def execute(steps):
        return [run(item["op"], item) for item in steps][-1]

else:

    @tool({}, optional={"query": NAME})
    def search_tools(query=""):
        """It never gives more than a page, and has no way to ask for the next."""
        inputs = {"objectName": {"type": "str", "required": True}}
        every = [{"tool": name, "description": f"Draws the {what}", "params": inputs} for name, what in FLAGS.items()]
        every.insert(2, {"tool": "run_python", "description": "Draws a box with code", "params": {}})
        found = [entry for entry in every if query in f"{entry['tool']} {entry['description']}"]
        return {"total": len(every), "tools": (found[::-1] if query else found)[:PAGE]}

    @tool({"tool_name": NAME}, optional={"params": {"type": "object"}})
    def execute_tool(tool_name, params=None):
        return run(tool_name, params or {})


if os.environ.get("ZOO_LISTED"):  # Each operation is also a tool of its own.
    for listed in (*FLAGS, "run_python"):

        def handler(objectName, operation=listed):
            return run(operation, {"objectName": objectName})

        handler.__name__ = listed
        tool({"objectName": NAME})(handler)
