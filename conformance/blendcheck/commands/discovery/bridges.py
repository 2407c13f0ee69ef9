"""Finds the ways in which an add-on's bridge starts, by watching what Blender binds and dials."""

from collections.abc import Iterator
from typing import NamedTuple

from blendcheck.commands.discovery.addons import Addon
from blendcheck.commands.discovery.draft import Draft, merged
from blendcheck.commands.discovery.sources import port_variables
from blendcheck.commands.discovery.trials import Trials
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.requests import controls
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


def find(trials: Trials, addon: Addon, env: dict[str, str]) -> Iterator[Bridge]:
    """Each way is tried only when the ones before it have been found wanting.

    One that takes the run's port comes first, because it works beside an open Blender. One that showed no sign of
    life comes last: it may wait for its server, or use no TCP.
    """
    plain = merged(addon.settings, {"env": env})
    ports = {"env": port_variables(addon.sources, "{port}")}
    started = _start(trials, merged(plain, ports))
    if not started and "ModuleNotFoundError" in trials.failures[-1] and addon.if_imports_fail:
        plain = merged(plain, addon.if_imports_fail)
        started = _start(trials, merged(plain, ports))
    if not started:
        return
    registered, found = started
    seen = [registered]
    if registered.takes_a_port:
        yield registered
    for hook in _hooks(found, is_running=bool(registered.ports), with_port=True):
        if started := _start(trials, merged(plain, ports, {"start": hook})):
            seen.append(bridge := started[0])
            if bridge.takes_a_port:
                yield bridge
            elif bridge.ports and not any("port=port" in call for call in found["functions"]):
                break
    # The server may have no way to be told a port, so both sides get their own defaults.
    if registered.ports and not registered.takes_a_port:
        yield registered._replace(settings=plain)
    hooks = [*[""] * registered.takes_a_port, *_hooks(found, is_running=bool(registered.ports), with_port=False)]
    for hook in hooks:
        settings = merged(plain, {"start": hook} if hook else {})
        known = next((bridge for bridge in seen if bridge.settings == settings), None)
        if started := (known, found) if known else _start(trials, settings):
            seen.append(started[0])
            yield from [started[0]] * bool(started[0].ports)
    if not any(bridge.ports for bridge in seen):
        trials.failures.append(f"  {addon.path.as_posix()}: it was not seen to listen or connect")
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
