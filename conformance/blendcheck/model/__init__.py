"""What passes between the other folders. Blender imports some of it, so this file loads nothing."""
