"""Tools that need a drawn viewport or the event loop. Those ending in `_unpushed` add no undo step."""

import bpy
from bpy_extras.view3d_utils import region_2d_to_location_3d

from .correct import CREATE, MOVE, TARGET
from .kit import assign, find, free, new_object, step, tool


def in_viewport():
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    return bpy.context.temp_override(area=area, region=next(it for it in area.regions if it.type == "WINDOW"))


@tool({}, hints={"readOnlyHint": True})
def get_viewport_size():
    import gpu

    with in_viewport():
        context = bpy.context
        screen, view = gpu.types.GPUOffScreen(32, 32), context.region_data
        parts = context.scene, context.view_layer, context.space_data, context.region
        screen.draw_view3d(*parts, view.view_matrix, view.window_matrix)
        screen.free()
        return {"size": [context.region.width, context.region.height]}


def mark_view(name, push):
    with in_viewport():
        bpy.ops.screen.screenshot_area(filepath=f"{bpy.app.tempdir}/view.png")
        region = bpy.context.region
        middle = region_2d_to_location_3d(region, region.data, (region.width / 2, region.height / 2), (0, 0, 0))
    with step(push=push) as on_failure:
        marker = new_object(on_failure, free(name))
        marker.location = middle
        return {"objectName": marker.name}


@tool(CREATE)
def create_in_view(name):
    return mark_view(name, push=True)


@tool(CREATE)
def create_in_view_unpushed(name):
    return mark_view(name, push=False)


class Glide(bpy.types.Operator):
    """Does its work on the third tick of its timer, after the tool has replied."""

    bl_idname, bl_label = "zoo.glide", "Glide"
    name: bpy.props.StringProperty()
    location: bpy.props.FloatVectorProperty()
    push: bpy.props.BoolProperty()

    def invoke(self, context, event):
        self.ticks, self.timer = 0, context.window_manager.event_timer_add(0.5, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context, event):
        self.ticks += event.type == "TIMER"
        if self.ticks < 3:
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self.timer)
        with step(push=self.push) as on_failure:
            assign(on_failure, find(self.name), "location", self.location)
        return {"FINISHED"}


def glide(name, location, push):
    if "RUNNING_MODAL" not in bpy.ops.zoo.glide("INVOKE_DEFAULT", name=find(name).name, location=location, push=push):
        raise RuntimeError("the glide did not start")
    return {"objectName": name}


@tool(MOVE)
def move_gliding(objectName, location):
    return glide(objectName, location, push=True)


@tool(MOVE)
def move_gliding_unpushed(objectName, location):
    return glide(objectName, location, push=False)


@tool(TARGET)
def frame_object(objectName):
    """It changes the view alone."""
    with in_viewport():
        bpy.context.region_data.view_location = find(objectName).matrix_world.translation
    return {"objectName": objectName}


bpy.utils.register_class(Glide)
