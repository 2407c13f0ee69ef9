"""Tools that must not be called with arguments that nobody has reviewed."""

import re

from blendcheck.cases.values import WRITES_FILES
from blendcheck.client.tool import Tool
from blendcheck.model.vocabulary import words

# Inputs that steer the call itself. With them a correct tool may add no step, answer from a cache or give up early.
ABOUT_THE_CALL = {"undo", "rollback", "atomic", "error", "errors", "timeout", "wait", "async", "id", "idempotency"}
# For each hazard: patterns for the tool's name and for an input's key (both as spaced words), and for its summary.
HAZARDS = {
    "runs arbitrary code": (
        r"\b(exec|execute|eval|python|scripts?|shell|code)\b"
        r"|\b((run|call|invoke) (\w+ )?(command|operator|op|tool|test)s?)\b|^invoke$",
        r"^(\w+ )?(code|script|python)$|^(command|cmd|operator|idname|module|qualname)$",
        r"\b(run|execute|evaluate)s? (\w+ ){0,3}(python|code|scripts?)\b",
    ),
    "quits or reconfigures Blender or the server": (
        r"\b(quit|restart|shutdown|shut down|kill|terminate|launch|reload)\b"
        r"|\b(install|uninstall|factory|failover|disconnect$)\b"
        r"|^exit$|\b(exit|stop|start|close|open) (blender|app|server|session|bridge)\b"
        r"|\b(enable|disable|load|unload|activate|deactivate|register|deregister) "
        r"(addon|add on|extension|skill|tool|toolset)s?\b",
        r"^(pid|process id)$",
        r"\b(quit|restart|shut down|close)s? (the )?(running )?blender\b",
    ),
    "reaches the network": (
        r"\b(download|upload|fetch|http|url|publish|submit|telemetry|feedback|online|webhook|farm)\b",
        r"\b(urls?|uri|endpoint|host|api key|token)$",
        r"\b(download|upload)(s|ing|ed)?\b|\b(internet|online|web service|remote (server|service)|api key)\b"
        r"|\b(poly ?haven|sketchfab|poly ?pizza|blenderkit|ambientcg|hyper3d|hunyuan|meshy|tripo)",  # asset services
    ),
    "may spend money": (
        r"\b(purchase|buy|pay)\b",
        r"^(text )?prompt$|^provider$",
        r"\b(credits|paid|billed|billing|costs money|subscription)\b",
    ),
}


def in_name(name: str) -> bool:
    return any(re.search(patterns[0], " ".join(words(name))) for patterns in HAZARDS.values())


def may_vary(tool: Tool, key: str) -> bool:
    """Whether an input that a call does not need is harmless to try."""
    return not (WRITES_FILES & set(tool.words) or ABOUT_THE_CALL & set(words(key)) or in_name(key))


def of(tool: Tool) -> str | None:
    """Why the tool is unsafe to try, as the end of a sentence that starts with "it"."""
    name, keys = " ".join(tool.words), [" ".join(words(key)) for key in tool.properties]
    description = " ".join(tool.description.lower().split())
    for hazard, (by_name, by_key, by_description) in HAZARDS.items():
        # Later sentences often point to other tools ("to run code, use ..."), which says nothing about this one.
        text = description.split(". ")[0] if hazard == "runs arbitrary code" else description
        if re.search(by_name, name) or any(re.search(by_key, key) for key in keys) or re.search(by_description, text):
            return hazard
    return "reaches outside Blender (openWorldHint)" if tool.hint("openWorld") else None
