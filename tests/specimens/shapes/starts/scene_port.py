"""`register` only registers an operator, which takes its port from the scene. Another operator is a decoy."""

import bpy

from . import bridge


class Render(bpy.types.Operator):
    bl_idname, bl_label = "shape.start_render_job", "Render"

    def execute(self, context):
        raise SystemExit("this is not the bridge")


class Start(bpy.types.Operator):
    bl_idname, bl_label = "shape.start_server", "Start"

    def execute(self, context):
        bridge.open_at(context.scene.shape.port)
        return {"FINISHED"}


class Settings(bpy.types.PropertyGroup):
    port: bpy.props.IntProperty(default=bridge.DEFAULT_PORT)


def register():
    for kind in (Render, Start, Settings):
        bpy.utils.register_class(kind)
    bpy.types.Scene.shape = bpy.props.PointerProperty(type=Settings)
