"""A Debian 12 machine under QEMU, with no network, and a root shell on it."""

import base64
import select
import subprocess
import time
from contextlib import contextmanager

from tests.deploy import debian

HOST_NAME = "arena.example.org"
_STEP_SECONDS = 30 * 60

# It runs each script that comes down the second serial line, and answers with one line.
_SHELL = """#!/bin/bash
exec 3<>/dev/ttyS1
stty raw -echo <&3
echo 0 >&3
while read -r script <&3; do
    base64 -d <<<"$script" >/run/step
    HOME=/root LANG=C.UTF-8 bash -e -o pipefail /run/step </dev/null >/run/step.out 2>&1 3>&-
    echo "$? $(base64 -w0 /run/step.out)" >&3
done
"""
_UNIT = """[Unit]
After=multi-user.target
[Service]
ExecStart=/usr/local/bin/serial-shell
"""
_SYSTEM = """\
apt-get install systemd systemd-sysv udev dbus kmod apparmor procps curl ca-certificates
cd /tmp
apt-get download $(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ {print $2}')
dpkg-deb --fsys-tarfile linux-image*.deb | tar -C / --keep-directory-symlink -x
rm linux-image*.deb
depmod $(ls /lib/modules)
systemctl mask systemd-udev-trigger.service systemd-logind.service getty.target timers.target"""


def system():
    """The tree of a system that boots. Its kernel has what it needs for that, so no initrd."""
    return debian.extended("system", debian.base(), _SYSTEM)


class Guest:
    def __init__(self, machine):
        self._machine = machine
        self._answer()

    def run(self, script, status=0):
        """Runs a script as root, and gives all that it printed."""
        started = time.monotonic()
        self._machine.stdin.write(base64.b64encode(script.encode()) + b"\n")
        self._machine.stdin.flush()
        ended_with, printed = self._answer()
        print(
            f"$ {script}\n{printed}[{ended_with}, {time.monotonic() - started:.0f} s]", flush=True
        )
        assert ended_with == status, printed
        return printed

    def wait_until(self, condition):
        """The ten minutes are the guest's own."""
        self.run(f"until {condition}; do [ $SECONDS -lt 600 ]; sleep 2; done")

    def _answer(self):
        assert select.select([self._machine.stdout], [], [], _STEP_SECONDS)[0], "it hangs"
        status, _, printed = self._machine.stdout.readline().partition(b" ")
        assert status, "it has stopped"
        return int(status), base64.b64decode(printed).decode(errors="replace")


@contextmanager
def booted(tree):
    """Boots from a copy of the tree. The kernel's messages go to console.txt beside it."""
    (tree / "etc/hostname").write_text("guest\n")
    (tree / "etc/hosts").write_text(f"127.0.0.1 localhost guest {HOST_NAME}\n")
    (tree / "etc/resolv.conf").write_text("")
    (tree / "usr/local/bin/serial-shell").write_text(_SHELL)
    (tree / "usr/local/bin/serial-shell").chmod(0o755)
    (tree / "etc/systemd/system/serial-shell.service").write_text(_UNIT)
    debian.inside(tree, "systemctl add-wants multi-user.target serial-shell.service")
    disk = tree.with_name("disk")
    debian.run("mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", tree, disk, "16G")
    (kernel,) = tree.glob("boot/vmlinuz*")
    command = [
        *("qemu-system-x86_64", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
        # Its clock counts instructions, so that slow emulation trips no time limit.
        *("-accel", "tcg", "-icount", "shift=0,sleep=on", "-cpu", "Nehalem", "-m", "8G"),
        *("-drive", f"file={disk},format=raw,if=none,id=disk,cache=unsafe"),
        *("-device", "nvme,drive=disk,serial=disk", "-kernel", kernel, "-append"),
        "root=/dev/nvme0n1 rootwait rw console=ttyS0 panic=-1 mitigations=off cryptomgr.notests",
        *("-serial", f"file:{tree.with_name('console.txt')}"),
        *("-chardev", "stdio,id=shell,signal=off", "-serial", "chardev:shell"),
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as machine:
        try:
            yield Guest(machine)
        finally:
            machine.kill()
            disk.unlink()
