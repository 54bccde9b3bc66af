"""Bots with no sandbox. `make test-windows` runs these on Windows too."""

import socket
import sys
from pathlib import Path

import pytest

from dos_referee.errors import BuildFailed
from dos_referee.limits import Limits
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sandbox.process import close

# The child holds a connection for a minute at most. Its parent has gone by the time of the kill.
CHILD = "import socket, time; held = socket.create_connection({}); time.sleep(60)"
PARENT = "import subprocess, sys; subprocess.Popen([sys._base_executable, '-c', {!r}])"
# Windows passes Ctrl-C over a process that has this flag in its parameters.
IGNORES_CTRL_C = """
import ctypes
ntdll = ctypes.WinDLL("ntdll")
ntdll.RtlGetCurrentPeb.restype = ctypes.c_void_p
parameters = ctypes.c_void_p.from_address(ntdll.RtlGetCurrentPeb() + 0x20).value
print(ctypes.c_uint32.from_address(parameters + 0x18).value & 1 == 1)
"""
IN_ITS_OWN_GROUP = "import os; print(os.getpgrp() == os.getpid())"


async def printed(*command):
    process = await NoSandbox().start(command, Path.cwd(), Limits())
    try:
        return b"".join([data async for data in process.stdout]).decode().strip()
    finally:
        await close(process)


async def test_a_killed_bots_children_die_with_it():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(50)
        code = PARENT.format(CHILD.format(listener.getsockname()))
        process = await NoSandbox().start(["python3", "-c", code], Path.cwd(), Limits())
        try:
            held, _ = listener.accept()
            await process.wait()
        finally:
            await close(process)
    with held:
        held.settimeout(30)
        try:
            left = held.recv(1)
        except ConnectionResetError:
            left = b""
        assert left == b""


async def test_a_bot_does_not_get_the_users_ctrl_c():
    code = IGNORES_CTRL_C if sys.platform == "win32" else IN_ITS_OWN_GROUP
    assert await printed("python3", "-c", code) == "True"


async def test_python3_is_the_python_of_dos_whatever_the_path_has(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert await printed("python3", "-c", "import dos_sdk; print('found')") == "found"


async def test_a_missing_compiler_is_to_be_installed():
    with pytest.raises(BuildFailed, match=r"(?i)install your language's tools") as failure:
        await NoSandbox().build(["no-such-compiler"], Path.cwd(), Limits())
    assert ("Linux binary" in str(failure.value)) == (sys.platform == "linux")
