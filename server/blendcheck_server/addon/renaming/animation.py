"""References held by animation: the channels of actions, and drivers."""

import re
from collections import defaultdict

from .. import dependents, find
from ..blender import Struct, bpy
from ..overrides import channelbags
from .objects import constraints_of
from .plan import Plan, bone_key

_BONE_KEY = re.compile(r'bones\["(?:[^"\\]|\\.)*"\]')
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_EXPRESSION_BYTES = 255


def plan_actions(plan: Plan) -> None:
    players = _players(plan)
    for action in filter(plan.tx.alive, bpy.data.actions):
        for bag in list(channelbags(action)):
            if not any(plan.mentioned_in(curve.data_path) for curve in bag.fcurves):
                continue
            playing = players[bag.slot]
            mine = [player for player in playing if plan.is_ours(player.id_data)]
            ours = bool(mine) if playing else _unassigned_is_ours(plan, bag)
            if mine and any(_is_rival(plan, player.id_data) for player in playing):
                _plan_channels(plan, bag, ours=False)
                bag = _split_slot(plan, bag, mine)
            _plan_channels(plan, bag, ours)


def plan_drivers(plan: Plan) -> None:
    for datablock in dependents.animated(plan.tx):
        for curve in datablock.animation_data.drivers:
            for variable in curve.driver.variables:
                for target in variable.targets:
                    plan.note_name("drivers", target, "bone_target", plan.is_ours(target.id))
                    plan.note_path(
                        "drivers", target, bpy.context.scene if variable.type == "CONTEXT_PROP" else target.id
                    )
            plan.note_path("drivers", curve, datablock)
            _plan_expression(plan, curve.driver)


def _plan_channels(plan: Plan, bag: Struct, ours: bool) -> None:
    curves = [curve for curve in bag.fcurves if plan.mentioned_in(curve.data_path)]
    if ours and any(plan.new_key in curve.data_path for curve in curves):
        plan.tx.warn(f"The action {bag.id_data.name!r} already had channels for {plan.new!r}. They now move this bone.")
    for curve in curves:
        path = curve.data_path
        plan.note("channels", curve, "data_path", path.replace(plan.old_key, plan.new_key) if ours else path)
    for group in bag.groups:
        plan.note_name("channelGroups", group, "name", ours and plan.new not in bag.groups)


def _unassigned_is_ours(plan: Plan, bag: Struct) -> bool:
    """Nothing plays this slot. Go by the rig it is named after, else by the rig that has most of its bones."""
    keys = {key for curve in bag.fcurves for key in _BONE_KEY.findall(curve.data_path)}
    if plan.old_key not in keys or not plan.rigs:
        return False

    def fit(rig: Struct) -> tuple[bool, int]:
        named = bag.slot.name_display == (rig.data if bag.slot.target_id_type == "ARMATURE" else rig).name
        return named, sum(bone_key(bone.name) in keys for bone in rig.data.bones)

    ours, theirs = max(map(fit, plan.rigs)), max(map(fit, plan.rivals), default=(False, 0))
    if ours == theirs:
        plan.tx.warn(f"Left the action {bag.id_data.name!r} alone: it is unassigned and fits another rig as well.")
    elif ours > theirs and bag.id_data.library:
        plan.tx.warn(f"Left the action {bag.id_data.name!r} alone: it comes from a library.")
        return False
    return ours > theirs


def _split_slot(plan: Plan, bag: Struct, players: list[Struct]) -> Struct:
    """Two rigs play one slot, and only one of them is renamed: give that one a copy."""
    action = find.editable(bag.id_data)
    plan.tx.keep(action.slots, "active")
    slot = bag.slot.duplicate()
    plan.tx.on_rollback(lambda: action.slots.remove(slot))
    for player in players:
        plan.tx.keep(player, "action_slot", "last_slot_identifier")
        player.action_slot = slot
    plan.tx.warn(f"Another rig shares the action {action.name!r}, so this one now plays a copy of its slot.")
    return next(copy for copy in channelbags(action) if copy.slot == slot)


def _plan_expression(plan: Plan, driver: Struct) -> None:
    """Rewrite `bones["Old"]` where the expression says whose bones they are, or only one rig has such a bone."""
    quoted = "|".join(re.escape(form) for form in {f'"{plan.old}"', f"'{plan.old}'", plan.old_key[6:-1]})
    if driver.type != "SCRIPTED" or not plan.rigs or not re.search(quoted, driver.expression):
        return

    def follow(match: re.Match[str]) -> str:
        owner = getattr(bpy.data, match["kind"]).get(match["name"][1:-1]) if match["kind"] else None
        if not (plan.is_ours(owner) if match["kind"] else not plan.rivals):
            settled.append(match["kind"] is not None)
            return match[0]
        settled.append(True)
        return (match["prefix"] or "") + plan.new_key

    settled: list[bool] = []
    prefix = rf"(?P<prefix>(?P<kind>objects|armatures)\[(?P<name>{_QUOTED})\]\.(?:pose\.|data\.)?)?"
    wanted = re.sub(rf"{prefix}bones\[(?:{quoted})\]", follow, driver.expression)
    fits = len(wanted.encode()) <= _EXPRESSION_BYTES
    if fits:
        plan.note("drivers", driver, "expression", wanted)
    if not fits or sum(settled) < len(re.findall(quoted, driver.expression)):
        plan.tx.warn(f"Check a driver on {driver.id_data.name!r}, which names {plan.old!r}: {driver.expression}")


def _players(plan: Plan) -> dict[Struct, list[Struct]]:
    """Per action slot, what plays it: animation data, NLA strips and action constraints."""
    found = [item for obj in plan.objects for item in constraints_of(obj) if item.type == "ACTION"]
    for datablock in dependents.animated(plan.tx):
        found.append(datablock.animation_data)
        strips = [strip for track in datablock.animation_data.nla_tracks for strip in track.strips]
        for strip in strips:
            strips.extend(strip.strips)  # A meta strip holds other strips.
        found += strips
    players = defaultdict(list)
    for player in found:
        players[player.action_slot].append(player)
    return players


def _is_rival(plan: Plan, datablock: Struct) -> bool:
    return any(datablock in (rig, rig.data) for rig in plan.rivals)
