"""Dispatches the zoo's calls from a modal operator. The config's `start` ends the timer and runs the operator."""

import bpy

from . import bridge


class Dispatcher:
    bl_label = "Serve calls"
    is_running = False

    def begin(self, context):
        if Dispatcher.is_running:
            return {"CANCELLED"}
        Dispatcher.is_running = True
        self.timer = context.window_manager.event_timer_add(0.5, window=context.window)
        self.pump = bridge.pump
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        if event.type == "TIMER":
            context.window_manager.tag = False  # Idle work, which is no tool's fault point.
            self.pump()
        return {"PASS_THROUGH"}

    def cancel(self, context):
        context.window_manager.event_timer_remove(self.timer)
        self.pump = None


class Executed(Dispatcher, bpy.types.Operator):
    bl_idname = "zoo.serve"

    def execute(self, context):
        return self.begin(context)


class Invoked(Dispatcher, bpy.types.Operator):
    """Without a window, Blender never calls `invoke`."""

    bl_idname = "zoo.serve_invoked"

    def invoke(self, context, event):
        return self.begin(context)


class Overlay(bpy.types.Operator):
    """It runs all the time too, but no call depends on it."""

    bl_idname, bl_label = "zoo.overlay", "Show the status"

    def execute(self, context):
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        return {"PASS_THROUGH"}


for operator in (Executed, Invoked, Overlay):
    bpy.utils.register_class(operator)
