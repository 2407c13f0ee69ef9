#!/bin/sh
# Sets up the window tests on a Debian whose own Blender is older than 4.5. Run it as root.
# It puts Debian unstable's Blender in FOLDER and prints a launcher to name in BLENDCHECK_WINDOW_BLENDER.
set -eu
root=$(realpath -m "${1:?usage: setup_window.sh FOLDER}")

{
    apt-get update
    apt-get install -y debootstrap xvfb xdotool
    if [ ! -x "$root/usr/bin/blender" ]; then
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
        debootstrap --variant=minbase unstable "$root" "$mirror"
        chroot "$root" apt-get install -y --no-install-recommends \
            blender libgl1 libgl1-mesa-dri libglx-mesa0 libegl1 python3-cattr python3-numpy python3-requests
        ln -sf /proc/self/mounts "$root/etc/mtab"
    fi
} >&2

# Blender sees the folder's /etc and /usr, and the rest of this machine as it is. The mounts end with the process.
cat > "$root/launch" <<'END'
#!/bin/sh
[ "$(id -u)" = 0 ] || as_root=--map-root-user
exec unshare --mount $as_root sh -ec '
    mount --bind "$0/etc" /etc
    mount --bind "$0/usr" /usr
    PATH=/usr/bin exec blender "$@"' "$(dirname "$(realpath "$0")")" "$@"
END
chmod +x "$root/launch"
echo "$root/launch"
