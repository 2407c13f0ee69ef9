"""Finds the ways in which an add-on's bridge starts, by watching what Blender binds and dials."""

from collections.abc import Iterator
from typing import NamedTuple

from blendcheck.commands.discovery.addons import Addon
from blendcheck.commands.discovery.draft import Draft, merged
from blendcheck.commands.discovery.sources import port_variables
from blendcheck.commands.discovery.trials import Trials
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.requests import controls
from blendcheck.model.text import printable
from blendcheck.session.blender import ProbeError
from blendcheck.session.reach import settled

MAX_OF_A_KIND = 2
NO_SERVER = {"url": "http://127.0.0.1:1"}


class Bridge(NamedTuple):
    """An add-on that has been seen to start."""

    settings: Draft  # for [blender]
    ports: list[str]  # that it listened on or dialled, as a config would write them

    @property
    def label(self) -> str:
        return ", ".join(filter(None, (self.settings["addon"], self.settings.get("start", "").split("\n")[-1])))

    @property
    def takes_a_port(self) -> bool:
        return "{port}" in self.ports


def find(trials: Trials, addon: Addon) -> Iterator[Bridge]:
    """Each way is tried only when the ones before it have been found wanting."""
    failures, is_alive = len(trials.failures), False
    for bridge in _ways(trials, addon, addon.settings):
        is_alive |= bool(bridge.ports)
        yield bridge
    lacks_a_module = any("ModuleNotFoundError" in failure for failure in trials.failures[failures:])
    if not is_alive and addon.if_imports_fail and (lacks_a_module or addon.if_imports_fail["requirements"]):
        yield from _ways(trials, addon, merged(addon.settings, addon.if_imports_fail))


def _ways(trials: Trials, addon: Addon, plain: Draft) -> Iterator[Bridge]:
    """One that takes the run's port comes first, because it works beside an open Blender.

    Then come the add-on's own defaults, for a server that cannot be told a port. One that showed no sign of life comes
    last: it may wait for its server, or use no TCP.
    """
    told = merged(plain, {"env": port_variables(addon.sources, "{port}")})
    if not (started := _start(trials, told)):
        return
    registered, found = started
    seen, is_running = [registered], bool(registered.ports)
    yield from [registered] * registered.takes_a_port
    for hook in _hooks(found, is_running=is_running, with_port=True) if not registered.takes_a_port else ():
        if started := _start(trials, merged(told, {"start": hook})):
            seen.append(started[0])
            yield from [started[0]] * started[0].takes_a_port
    for hook in [""] if is_running else _hooks(found, is_running=False, with_port=False):
        settings = merged(plain, {"start": hook} if hook else {})
        bridge = next((bridge for bridge in seen if bridge.settings == settings), None)
        if not bridge and (started := _start(trials, settings)):
            seen.append(bridge := started[0])
        if bridge and bridge.ports and not bridge.takes_a_port:
            yield bridge
    if not any(bridge.ports for bridge in seen):
        trials.failures.append(f"  {printable(addon.path.as_posix())}: it was not seen to listen or connect")
        yield from {bridge.label: bridge for bridge in seen}.values()


def _hooks(found: controls.Controls, *, is_running: bool, with_port: bool) -> list[str]:
    """An operator comes first, because it is what the artist presses."""
    lines = [f"{path} = port" for path in found["ports"][:1] if with_port]
    starts = found["starts"][:MAX_OF_A_KIND]
    if is_running:  # The only thing left to find is how to move it to another port.
        return ["\n".join([*lines, *found["stops"][:1], start]) for start in starts[:1] if lines and found["stops"]]
    functions = [call if with_port else call.replace("port=port", "") for call in found["functions"][:MAX_OF_A_KIND]]
    switches = [f"{path} = True\naddon.unregister()\naddon.register()" for path in found["switches"][:1]]
    return [
        *("\n".join([*lines, start]) for start in starts),
        *functions,
        *("\n".join([*lines, it]) for it in switches),
    ]


def _start(trials: Trials, settings: Draft) -> tuple[Bridge, controls.Controls] | None:
    try:
        with trials.host(Bridge(settings, []).label, {"server": NO_SERVER, "blender": settings}) as host:
            found = host.blender.ask(controls.Find(host.started()["module"]))
            wiring = settled(host)
            ports = wiring.addon_ports or wiring.dialled
            named = ["{port}" if port == host.variables["port"] else str(port) for port in sorted(ports)]
            return Bridge(settings, named), found
    except (CannotRun, Lost, ProbeError) as error:
        trials.failed(error)
        return None
