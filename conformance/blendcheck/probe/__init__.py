"""The harness's agent inside Blender. It may import only the standard library, bpy and Blender's numpy."""
