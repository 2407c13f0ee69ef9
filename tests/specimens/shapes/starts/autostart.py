"""`register` starts the bridge only if a preference says so, on the port in another."""

import bpy

from . import bridge


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __name__
    auto_start: bpy.props.BoolProperty()
    port: bpy.props.IntProperty(default=bridge.DEFAULT_PORT)


def register():
    bpy.utils.register_class(Preferences)
    preferences = bpy.context.preferences.addons[__name__].preferences
    if preferences.auto_start:
        bridge.open_at(preferences.port)


def unregister():
    bpy.utils.unregister_class(Preferences)
