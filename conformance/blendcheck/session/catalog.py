"""Lists a server's tools, with those that stand behind a gateway."""

from blendcheck.client import reply
from blendcheck.client.connection import is_definition
from blendcheck.client.tool import Route, Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Gateway
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.session.host import Host


def list_tools(host: Host) -> dict[str, Tool]:
    """Sorted by name, because some servers list them in a new order each time and the workers must agree."""
    tools = {definition["name"]: Tool(definition) for definition in host.connect().list_tools()}
    if gateway := host.config.server.gateway:
        tools.pop(gateway.tool, None)
        tools |= {tool.name: tool for tool in _behind(gateway, host)}
    if not tools:
        raise CannotRun("the server lists no tools")
    return dict(sorted(tools.items()))


def _behind(gateway: Gateway, host: Host) -> list[Tool]:
    try:
        result = host.connect().call(gateway.catalog.command, gateway.catalog.params, host.config.timeout)
    except Lost as error:
        raise CannotRun(f"the gateway's catalog call failed: {error}") from None
    catalog = reply.read(result, host.config.dialect)
    entries = [item for _, item in jsontree.walk(catalog.body) if is_definition(item)]
    if not entries:
        raise CannotRun(f"the gateway's catalog has no entry with a name and an inputSchema: {catalog.summary()}")
    return [Tool(entry, Route(gateway.tool, gateway.name, gateway.arguments, entry=entry["name"])) for entry in entries]
