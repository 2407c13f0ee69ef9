"""Tools that must not be called with arguments that nobody has reviewed."""

import functools
import re

from blendcheck.cases.paths import WRITES_FILES
from blendcheck.cases.prose import MAX_TEXT
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.vocabulary import stem, words

# Inputs that steer the call itself. With them a correct tool may add no step, answer from a cache or give up early.
ABOUT_THE_CALL = {
    "undo",
    "rollback",
    "atomic",
    "error",
    "errors",
    "timeout",
    "wait",
    "async",
    "id",
    "idempotency",
    "dry",
    "max",
}
NETWORK = "reaches the network"
# For each hazard: patterns for the tool's name and for an input's key (both as spaced words), and for its summary.
HAZARDS = {
    "runs arbitrary code": (
        r"\b(exec|execute|eval|python|scripts?|shell|code)\b"
        r"|\b((run|call|invoke) (\w+ )?(command|operator|op|tool|test)s?)\b|^invoke$",
        r"^(\w+ )?(code|script|python)$|^(command|cmd|operator|idname|module|qualname)$",
        r"\b(run|execute|evaluate)s? (\w+ ){0,3}(python|code|scripts?)\b",
    ),
    "quits or reconfigures Blender or the server": (
        r"\b(quit|restart|shutdown|shut down|kill|terminate|launch)\b|\breload\b(?! (image|texture|librar))"
        r"|\b(install|uninstall|factory|failover|disconnect$)\b"
        r"|^exit$|\b(exit|stop|start|close|open) (blender|app|server|session|bridge)\b"
        r"|\b(enable|disable|load|unload|activate|deactivate|register|deregister) "
        r"(addon|add on|extension|skill|tool|toolset)s?\b",
        r"^(pid|process id)$",
        r"\b(quit|restart|shut down|close)s? (the )?(running )?blender\b",
    ),
    NETWORK: (
        r"\b(download|upload|fetch|http|url|publish|submit|telemetry|feedback|online|webhook|farm)\b",
        r"\b(urls?|uri|endpoint|host|api key|provider)$",
        r"\b(download|upload)(s|ing|ed)?\b|\b(internet|online (service|librar\w+|search|asset|doc)\w*"
        r"|web service|remote (server|service)|api key)\b"
        r"|\b(poly ?haven|sketchfab|poly ?pizza|blenderkit|ambientcg|hyper3d|hunyuan|meshy|tripo)",  # asset services
    ),
    "may spend money": (
        r"\b(purchase|buy|pay)\b",
        r"^max (cost|credits|spend)$",
        r"\b(credits|paid|billed|billing|costs money|subscription)\b",
    ),
}


def in_name(name: str) -> bool:
    return any(re.search(patterns[0], " ".join(words(name))) for patterns in HAZARDS.values())


def steers_the_call(key: str) -> bool:
    return bool(ABOUT_THE_CALL & set(words(key))) or in_name(key)


def may_vary(tool: Tool, key: str) -> bool:
    """Whether an input that a call does not need is harmless to try."""
    return not (WRITES_FILES & set(tool.words) or steers_the_call(key))


def of(tool: Tool, *, is_offline: bool = False) -> str | None:
    """Why the tool is unsafe to try, as the end of a sentence that starts with "it"."""
    if _takes_any_call(tool):
        return "runs any other tool by name"
    if found := next((hazard for hazard in HAZARDS if hazard != NETWORK and _has(tool, hazard)), None):
        return found
    return NETWORK if uses_network(tool) and not is_offline else None


def _takes_any_call(tool: Tool) -> bool:
    """A name and a free-form table of arguments. The tools behind it could do anything."""
    tables = [key for key in tool.properties if schemas.is_open_table(schemas.at(tool.schema, (key,)))]
    has_arguments = any(key in ("arguments", "args", "params") for key in tables)
    return has_arguments and bool({"tool", "operator"} & set(stem(" ".join([tool.name, *tool.properties]))))


def uses_network(tool: Tool) -> bool:
    asks_a_model = "generate" in tool.words and any(key.endswith("prompt") for key in tool.required)
    return asks_a_model or _has(tool, NETWORK) or bool(tool.hint("openWorld"))


@functools.lru_cache(maxsize=4096)
def _has(tool: Tool, hazard: str) -> bool:
    by_name, by_key, by_description = HAZARDS[hazard]
    tables = [tool.properties, *(schemas.at(tool.schema, (key,)).get("properties", {}) for key in tool.properties)]
    nodes = [(key, schemas.plain(node, tool.schema)) for table in tables for key, node in table.items()]
    keys = [" ".join(words(key)) for key, node in nodes if "enum" not in node or hazard == NETWORK]
    description = " ".join(tool.description[:MAX_TEXT].lower().split())
    # Later sentences often point to other tools ("to run code, use ..."), which says nothing about this one.
    text = description.split(". ")[0] if hazard == "runs arbitrary code" else description
    names = (" ".join(tool.words), " ".join(words(tool.choice)))
    return (
        any(re.search(by_name, name) for name in names)
        or any(re.search(by_key, key) for key in keys)
        or bool(re.search(by_description, text))
    )
