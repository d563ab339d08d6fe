"""install.sh in a scratch root, with a tiny product whose every command can be made to fail.

.ci/installer installs the real one.
"""

import hashlib
import platform
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.peer

INSTALLER = Path(__file__).parents[2] / "installer"
PYTHON = "/usr/bin/python3"
# Stands in for pip: unpacking wheels is its job, and takes seconds.
PIP = """
import pathlib, sys, zipfile
for wheel in (name for name in sys.argv if "labelgate-" in name and name.endswith(".whl")):
    command = pathlib.Path(sys.prefix, "bin/labelgate")
    command.write_bytes(zipfile.ZipFile(wheel).read("labelgate"))
    command.chmod(0o755)
    next(pathlib.Path(sys.prefix).glob("lib/*/site-packages")).joinpath("cv2.py").touch()
"""
PRODUCT = """#!/bin/sh
case $1 in
version) echo {version} ;;
user) id -u ;;
run) echo "written by {version}" | tee -a "$LABELGATE_STATION"/.records.mark \\
    >>"$LABELGATE_STATION/records.db" ;;
esac
[ "$1" != "{failing}" ]
"""
SYSTEMCTL = """#!/bin/sh
echo "$1 $2" >>"$SCRATCH_ROOT/calls"
case $1 in
--quiet) exec /usr/bin/systemctl "$@" ;;
start) exec "$SCRATCH_ROOT/usr/local/bin/labelgate" run ;;
esac
"""


class Box:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "root"
        self.station = self.root / "var/lib/labelgate"
        (self.root / "run/systemd/system").mkdir(parents=True)
        self.program("systemctl", SYSTEMCTL)
        for name in ("udevadm", "runuser"):
            self.program(name, "#!/bin/sh")

    def program(self, name, script):
        (self.folder / name).write_text(script)
        (self.folder / name).chmod(0o755)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def bundle(self, version, failing="", arch=None, jetpack=""):
        bundle = self.folder / f"stick {version}"
        shutil.copytree(INSTALLER, bundle / "installer")
        shutil.copyfile(INSTALLER / "install.sh", bundle / "install.sh")
        for name in ("wheels", "ocr"):
            (bundle / name).mkdir()
        with zipfile.ZipFile(bundle / "wheels/pip-0.whl", "w") as wheel:
            wheel.writestr("pip/__main__.py", PIP)
        with zipfile.ZipFile(bundle / "wheels/labelgate-0.whl", "w") as wheel:
            wheel.writestr("labelgate", PRODUCT.format(version=version, failing=failing))
        python = Path(PYTHON).resolve().name.removeprefix("python")
        (bundle / "TARGET").write_text(
            f"{version} {arch or platform.machine()} {python} {jetpack}\n"
        )
        (bundle / "conveyor_config.yaml").write_text("name: default")
        files = sorted(path for path in bundle.rglob("*") if path.is_file())
        sums = (
            f"{hashlib.sha256(p.read_bytes()).hexdigest()}  {p.relative_to(bundle)}\n"
            for p in files
        )
        (bundle / "SHA256SUMS").write_text("".join(sums))
        return bundle

    def run(self, *command):
        environment = {"PATH": f"{self.folder}:/usr/bin:/usr/sbin", "SCRATCH_ROOT": str(self.root)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def install(self, bundle, *options):
        return self.run("bash", bundle / "install.sh", "--root", self.root, *options)

    def labelgate(self, command):
        return self.run(self.root / "usr/local/bin/labelgate", command).stdout.strip()

    def named(self, folder):
        return sorted(path.name for path in (self.root / folder).glob("*"))


@pytest.fixture
def box():
    # Not tmp_path, which the station's user could not enter.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Box(Path(folder))


def test_installing_twice_changes_nothing_and_stops_nothing(box):
    bundle = box.bundle("1")
    assert box.install(bundle).returncode == 0
    assert box.labelgate("user") not in ("", "0")
    assert box.named("etc/systemd/system/multi-user.target.wants") == ["labelgate.service"]
    (box.station / "conveyor_config.yaml").write_text("name: ours")
    assert box.install(bundle).returncode == 0
    assert (box.station / "conveyor_config.yaml").read_text() == "name: ours"
    assert "stop labelgate" not in (box.root / "calls").read_text()
    assert box.named("var/backups/labelgate") == []


def test_an_upgrade_backs_up_first_and_keeps_one_earlier_release(box):
    for version in "123":
        assert box.install(box.bundle(version)).returncode == 0
    assert box.labelgate("version") == "3"
    assert [name[0] for name in box.named("opt/labelgate/releases")] == ["2", "3"]
    with tarfile.open(next(box.root.glob("var/backups/labelgate/*-before-2-*"))) as backup:
        assert backup.extractfile("./records.db").read() == b"written by 1\n"


@pytest.mark.parametrize("failing", ["doctor", "demo", "run"])
def test_a_failed_upgrade_is_rolled_back_and_loses_nothing(box, failing):
    box.install(box.bundle("1"))
    result = box.install(box.bundle("2", failing))
    assert (result.returncode, "in service again" in result.stderr) == (1, True)
    assert (box.labelgate("version"), len(box.named("opt/labelgate/releases"))) == ("1", 1)
    assert (box.station / "records.db").read_text() == "written by 1\n" * 2
    assert (box.station / ".records.mark").read_text() == "written by 1\n" * 2
    kept = [path.read_bytes() for path in box.root.glob("var/backups/labelgate/*-failed.tar")]
    assert [b"written by 2" in archive for archive in kept] == [True] * (failing == "run")


@pytest.mark.parametrize("failing", ["doctor", "run"])
def test_a_failed_first_installation_leaves_no_service(box, failing):
    assert box.install(box.bundle("1", failing)).returncode == 1
    assert not [*box.root.glob("etc/**/labelgate*"), *box.root.glob("opt/labelgate/releases/*")]


def test_uninstalling_keeps_the_data_for_the_next_installation(box):
    bundle = box.bundle("1")
    (box.root / "etc").mkdir()
    (box.root / "etc/passwd").write_text("operator:x:1000:1000::/:/bin/sh\n")
    assert box.install(bundle, "--kiosk", "operator").returncode == 0
    assert box.named("etc/systemd/user/graphical-session.target.wants")
    assert [box.install(bundle, "--uninstall").returncode for _ in range(2)] == [0, 0]
    left = [path for top in ("etc", "opt", "usr") for path in (box.root / top).rglob("*labelgate*")]
    assert left == []
    box.install(bundle)
    assert (box.station / "records.db").read_text() == "written by 1\n" * 2


def test_a_wrong_or_damaged_bundle_is_refused_before_anything_changes(box):
    good, damaged = box.bundle("1"), box.bundle("2")
    (damaged / "wheels/pip-0.whl").write_text("cut short")
    refusals = {
        "damaged": box.install(damaged),
        "is for sparc": box.install(box.bundle("3", arch="sparc")),
        "needs Python": box.install(good, "--python", "/absent"),
        "no user": box.install(good, "--kiosk", "nobody"),
        "needs a value": box.install(good, "--kiosk"),
    }
    assert all(r.returncode == 2 and words in r.stderr for words, r in refusals.items())
    assert not box.station.exists()


def test_a_jetson_with_cores_off_is_told_the_remedy_and_then_gets_its_own_settings(box):
    bundle, drop_ins = box.bundle("1", jetpack="6"), "etc/systemd/system/labelgate.service.d"
    box.write("sys/devices/system/cpu/present", "0-11\n")
    box.write("sys/devices/system/cpu/online", "0-7\n")
    refused = box.install(bundle)
    assert (refused.returncode, "nvpmodel -m" in refused.stderr) == (2, True)
    assert not box.station.exists()
    box.write("sys/devices/system/cpu/online", "0-11\n")
    assert box.install(bundle).returncode == 0
    assert box.named(drop_ins) == ["jetson.conf"]
    assert box.install(box.bundle("2")).returncode == 0
    assert box.named(drop_ins) == []


def test_usb_cameras_get_their_memory_and_the_gpu_driver_is_waited_for(box):
    limit = "sys/module/usbcore/parameters/usbfs_memory_mb"
    box.write(limit, "16\n")
    box.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n")
    (box.root / "dev").mkdir()
    for name in ("nvidia-smi", "modprobe"):
        box.program(name, "#!/bin/sh\nexit 1")
    second_time = 'cd "$SCRATCH_ROOT"; [ -e tried ] && touch dev/nvidia-uvm; touch tried'
    box.program("nvidia-modprobe", f"#!/bin/sh\n{second_time}")
    assert box.install(box.bundle("1")).returncode == 0
    assert ((box.root / limit).read_text(), box.named("dev")) == ("1000\n", ["nvidia-uvm"])


@pytest.mark.parametrize(("before", "after"), [(212_992, 2**25), (2**26, 2**26)])
def test_gige_cameras_get_their_socket_buffer(box, before, after):
    box.write(limit := "proc/sys/net/core/rmem_max", f"{before}\n")
    assert box.install(box.bundle("1")).returncode == 0
    assert int((box.root / limit).read_text()) == after


def test_the_kiosk_passes_over_a_chromium_that_does_not_start(box):
    for name in ("chromium", "chromium-browser", "flatpak"):
        box.program(name, "#!/bin/sh\nexit 1")
    assert "Flatpak" in box.run(INSTALLER / "kiosk.sh", "--check").stderr
    box.program("flatpak", "#!/bin/sh")
    assert box.run(INSTALLER / "kiosk.sh", "--check").returncode == 0
