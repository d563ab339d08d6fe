#!/usr/bin/env bash
# Does as root, before the station starts, what its sandbox forbids it.
set -uo pipefail
release=$(dirname "$(dirname "$(readlink -f "$0")")")
root=${release%/opt/labelgate/releases/*}

# Linux lets USB cameras have 16 MB of buffers, which is three pictures of 5 MP. 0 is no limit.
usb_limit=$root/sys/module/usbcore/parameters/usbfs_memory_mb
if [[ -w $usb_limit ]] && (($(<"$usb_limit") > 0 && $(<"$usb_limit") < 1000)); then
    echo 1000 >"$usb_limit"
fi

# A GigE camera sends a frame in one burst, and Linux lets a socket hold only 200 kB of it.
socket_limit=$root/proc/sys/net/core/rmem_max
if [[ -w $socket_limit ]] && (($(<"$socket_limit") < 33554432)); then
    echo 33554432 >"$socket_limit"
fi

has_gpu() {
    [[ -e $root/etc/nv_tegra_release ]] ||
        { grep -qsx 0x10de "$root"/sys/bus/pci/devices/*/vendor && type -P nvidia-smi >/dev/null; }
}
has_gpu || exit 0
# CUDA would load nvidia-uvm through a setuid helper, which NoNewPrivileges disarms. Ubuntu's
# driver makes the devices by a udev rule instead. An Orin's own GPU needs only to be waited for.
for _ in {1..30}; do
    { nvidia-modprobe -u -c 0 || { modprobe nvidia-uvm && nvidia-smi -L; }; } &>/dev/null
    [[ ! -e $root/dev/nvidia-uvm && ! -e $root/dev/nvgpu/igpu0/ctrl ]] || exit 0
    sleep 1
done
echo "The NVIDIA driver did not come up within 30 s" >&2
