#!/bin/sh
# Sets up the window test on a Debian or Ubuntu whose own Blender is older than 4.3. Run it as root.
# It puts Debian 13's Blender in FOLDER and prints a launcher to name in BLENDCHECK_WINDOW_BLENDER.
set -eu
root=$(realpath -m "${1:?usage: setup_window.sh FOLDER}")

{
    apt-get update
    apt-get install -y debootstrap xvfb xauth xdotool
    if [ ! -x "$root/usr/bin/blender" ]; then
        debootstrap --variant=minbase trixie "$root"
        chroot "$root" apt-get install -y --no-install-recommends \
            blender libgl1-mesa-dri libglx-mesa0 libegl1 python3-numpy python3-requests
    fi
} >&2

# The mounts are private to the launched process, and end with it.
cat > "$root/launch" <<'END'
#!/bin/sh
exec unshare --mount sh -ec '
    for shared in /dev /proc /tmp "$HOME"; do mkdir -p "$0$shared"; mount --rbind "$shared" "$0$shared"; done
    exec chroot "$0" blender "$@"' "$(dirname "$0")" "$@"
END
chmod +x "$root/launch"
echo "$root/launch"
