"""How a running add-on and server are wired: what each listens on, and where the server has connected."""

from typing import NamedTuple
from urllib.parse import urlsplit

from blendcheck.session.host import Host


class Wiring(NamedTuple):
    addon_ports: set[int]  # that Blender listens on
    server_ports: set[int]  # that the server listens on, other than for MCP
    links: set[tuple[int, int]]  # the open connections between the two, as the server's port and Blender's
    strangers: set[int]  # the ports of other local programs that the server is connected to
    dialled: set[int]  # every port that either has tried, even in vain; seen only on a sandbox's own network
    is_inside_blender: bool  # whether this Blender itself serves the MCP URL

    @property
    def has_met(self) -> bool:
        """Whether one of the two has connected to the other. A server may dial its own ports, so those do not count."""
        return bool(self.links or self.dialled & self.addon_ports)

    @property
    def elsewhere(self) -> set[int]:
        """Where the server went, or tried to go, other than to the add-on."""
        return self.strangers | (self.dialled - self.addon_ports - self.server_ports)

    def describe(self) -> str:
        listens = f"listens on {_ports(self.addon_ports)}" if self.addon_ports else "listens on no TCP port"
        went = f"went to {_ports(self.elsewhere)}" if self.elsewhere else "was not seen to go elsewhere"
        waits = f" listens on {_ports(self.server_ports)} and" if self.server_ports else ""
        return f"The add-on {listens}, and the server{waits} {went}."


def observe(host: Host) -> Wiring:
    """Look at a host's processes as they are now."""
    first = _look(host)
    if not first.strangers:
        return first
    # The two ends of a connection are not read at one instant, so one that is opening or closing can look foreign.
    second = _look(host)
    return second._replace(strangers=first.strangers & second.strangers)


def _look(host: Host) -> Wiring:
    traffic = host.sandbox.traffic
    blender = traffic.ports(host.blender.child)
    url = urlsplit(host.url or "")
    mcp = {url.port or 80} if url.hostname in ("127.0.0.1", "localhost", "::1", "0.0.0.0") else set()
    child = host.children.get("the server")
    listening, connected = traffic.ports(child) if child else (set(), set())
    links = {(own, other) for own, other in connected if other in blender.listening}
    links |= {(other, own) for own, other in blender.connected if other in listening}
    shared = set() if host.sandbox.has_own_network else connected - links  # Its own network has no other program.
    strangers = {
        other for own, other in shared if own not in mcp and other not in listening and (other, own) not in connected
    }
    dialled = traffic.dialled() - mcp - {host.blender.port}
    return Wiring(blender.listening, listening - mcp, links, strangers, dialled, bool(mcp & blender.listening))


def _ports(ports: set[int]) -> str:
    return f"port{'s' * (len(ports) > 1)} {', '.join(map(str, sorted(ports)[:8]))}"
