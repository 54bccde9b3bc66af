"""A real Windows build of Python, under Wine. Each gap of Wine 8 is bridged here."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from dos_tournaments.site.portable_wheel import PYTHON
from tests.support.kept import from_conda_forge
from tests.support.tools import unavailable

_COMPILER = "x86_64-w64-mingw32-gcc-posix"
# Wine lacks this library, which Rust's and gRPC's random numbers come from.
_BCRYPT_PRIMITIVES = b"""
__declspec(dllimport) unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, (unsigned long)count);
}
"""
_PASSED_ON = ("PATH", "HOME")


def on_windows(path):
    """Wine shows all files on the drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def bridge_for_trio(packages):
    """Wine lacks one of the calls with which trio looks for odd network drivers."""
    file = packages / "trio/_core/_io_windows.py"
    source = file.read_text()
    file.unlink()  # It may be a link into an installer's cache.
    file.write_text(source.replace("WSAIoctls.SIO_BSP_HANDLE_SELECT", "WSAIoctls.SIO_BASE_HANDLE"))


class Windows:
    def __init__(self, drive):
        # conda-forge's build comes with Microsoft's own C library.
        self.python = from_conda_forge(f"python={PYTHON}", "--platform", "win-64")
        (self.python / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # Wine aborts when it is asked.
        self._drive = drive
        self.path = [self.python]
        self.settings = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
            "WINEPREFIX": str(drive),
            "WINEDEBUG": "-all",
            # No .NET, browser or debugger. NumPy aborts with Wine's C library.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",
            "LC_ALL": "C.UTF-8",
        }
        if authorities := os.environ.get("SSL_CERT_FILE"):  # This machine is behind a proxy.
            self.settings |= dict.fromkeys(("SSL_CERT_FILE", "PIP_CERT"), on_windows(authorities))

    def run(self, *command, status=0, cwd=None, given="", seconds=300):
        """Gives all that it printed. The streams are pipes, as Python fails on a Unix file."""
        path = {"WINEPATH": ";".join(map(on_windows, self.path))}
        started = time.monotonic()
        done = subprocess.run(
            ["wine", *map(str, command)],
            input=given.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=cwd,
            env=self.settings | path,
            timeout=seconds,
        )
        printed = done.stdout.decode(errors="replace").replace("\r\n", "\n")
        print(f"{printed}[{time.monotonic() - started:.0f} s]")
        assert done.returncode == status, printed
        return printed

    def type(self, line, **options):
        """Runs a line in the Command Prompt. As an argument, Wine would quote it anew."""
        print(f"> {line}")
        (self._drive / "drive_c/line.bat").write_text(f"@{line}\n", encoding="cp437")
        return self.run("cmd", "/c", "C:\\line.bat", **options)

    def quietly(self, *command, check=True):
        """For what starts Wine's services, which would hold a pipe open."""
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self.settings, check=check, **nowhere)


@contextmanager
def started(drive: Path):
    """A new Windows 10, whose drive C is under this folder."""
    for program in ("wine", _COMPILER):
        if not shutil.which(program):
            unavailable(f"{program} is not installed")
    windows = Windows(drive)
    windows.quietly("wineserver", "--persistent")
    try:
        windows.quietly("wineboot", "--init")
        windows.quietly("wine", "winecfg", "-v", "win10")
        library = drive / "drive_c/windows/system32/bcryptprimitives.dll"
        flags = ["-shared", "-nostdlib", "-Wl,-e,0", "-x", "c", "-", "-ladvapi32", "-o", library]
        subprocess.run([_COMPILER, *flags], input=_BCRYPT_PRIMITIVES, check=True)
        yield windows
    finally:
        windows.quietly("wineserver", "--kill", check=False)  # Only this drive's.
