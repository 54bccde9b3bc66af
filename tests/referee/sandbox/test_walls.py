import fcntl
import json
import os
import secrets
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
import trio

import dos_sdk
from dos_referee.sandbox.opening import run_python
from dos_referee.sandbox.plain import NoSandbox
from dos_referee.sandbox.setup_hints import cure
from dos_referee.verdicts import Verdict
from tests.support.bots import source
from tests.support.system import DOS, ROOT, dos, dos_json
from tests.support.tools import unavailable

NOBODY = 65534
EVERY_WAY = {
    *("listener", "data folder", "environment", "other bot", "checkout", "a lock"),
    *("sees a process", "signals a process", "later sitting"),
}


def as_nobody():
    """A prefix for a command. It sees Python and the checkout even if they lie in root's home."""
    needed = sorted({ROOT, Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve()})
    closed = {up for path in needed for up in path.parents if not up.stat().st_mode & 1}
    words = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/"]
    for folder in sorted(closed):
        words += ["--perms", "0755", "--tmpfs", folder]
    for path in needed:
        if closed & set(path.parents):
            for parent in reversed(path.parents[:-1]):
                words += ["--perms", "0755", "--dir", parent]
            words += ["--bind", path, path]
    return [*words, "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def ways_open(user, *flags):
    """Plays the spy in two sittings, with the data folder inside one that the sandbox mounts."""
    if user == "root" and os.geteuid():
        unavailable("the tests are not run by root")
    prefix = as_nobody() if user == "ordinary" and not os.geteuid() else []
    token = secrets.token_hex(8)
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        data = stack.enter_context(tempfile.TemporaryDirectory(dir=site.getsitepackages()[0]))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        fcntl.flock(stack.enter_context(Path(dos_sdk.__file__).open()), fcntl.LOCK_SH)
        waiting = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()", token]
        bystander = subprocess.Popen(
            [*prefix, *waiting], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        stack.enter_context(bystander).stdout.readline()

        (home / "spy").mkdir()
        shutil.copy(Path(__file__).with_name("spy.py"), home / "spy" / "bot.py")
        (home / "other.py").write_text(source())
        aims = {"port": listener.getsockname()[1], "pid": bystander.pid, "token": token}
        aims |= {"data": data, "other_bot": home / "other.py", "checkout": ROOT / "Makefile"}
        (home / "spy" / "aims.json").write_text(json.dumps(aims, default=str))
        for folder in (home, data):
            Path(folder).chmod(0o777)

        def run(*words):
            settings = {"SECRET": token, "TMPDIR": str(home), "DOS_CONFIG": str(home / "config")}
            command = [*prefix, *DOS, *words, "--data", data]
            return subprocess.check_output(command, cwd=home, env=os.environ | settings, text=True)

        run("run", "spy", "other.py", "--deals=1", "--target=1", "--workers=1", *flags)
        lines = run("logs", "spy").splitlines()
    uids = [line for line in lines if line.startswith("uid ")]
    assert len(uids) == 2, lines
    return {line.removeprefix("open: ") for line in lines if line.startswith("open: ")}, uids


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_the_walls_hold(sandbox, user):
    ways, uids = ways_open(user)
    assert ways == set()
    assert "uid 0" not in uids


def test_without_the_walls_the_spy_gets_everywhere(sandbox):
    assert ways_open("ordinary" if os.geteuid() else "root", "--no-sandbox")[0] == EVERY_WAY


def test_what_is_hidden_stays_hidden_inside_a_mounted_folder_that_all_may_read(sandbox, tmp_path):
    packages = tmp_path / "packages"
    for name in ("data/inner/secret", "rival.py", "library.py"):
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).write_text(name)
    hidden = (packages / "data", packages / "data" / "inner", packages / "rival.py")
    walled = replace(sandbox, environment=replace(sandbox.environment, site_packages=(packages,)))
    code = (
        "import pathlib; files = pathlib.Path('/opt/dos/packages-0').rglob('*')\n"
        "print(*sorted(file.read_text() for file in files if file.is_file()))"
    )
    assert trio.run(run_python, walled, code) == (0, "data/inner/secret library.py rival.py\n")
    assert trio.run(run_python, replace(walled, hidden=hidden), code) == (0, "library.py\n")


def test_the_doctor_finds_that_every_guard_holds(sandbox):
    report = dos_json("doctor")
    assert [check["holds"] for check in report["checks"]] == [True] * 14


def test_without_bubblewrap_the_doctor_names_the_cure_and_hosts_refuse(sandbox):
    bare = os.environ | {"PATH": ""}
    assert "apt-get install bubblewrap" in dos("doctor", env=bare, status=1).stdout
    for command in (["run", "house:eager", "house:random"], ["serve"]):
        assert "--no-sandbox" in dos(*command, env=bare, status=1).stderr


@pytest.mark.parametrize(
    ("file", "content", "advice"),
    [
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "AppArmor restricts"),
        ("proc/sys/kernel/unprivileged_userns_clone", "0\n", "unprivileged_userns_clone=1"),
        ("proc/sys/user/max_user_namespaces", "0\n", "max_user_namespaces=15000"),
        (".dockerenv", "", "systempaths=unconfined"),
    ],
)
def test_the_cure_fits_the_system(sandbox, tmp_path, file, content, advice):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(content)
    assert advice in cure("Operation not permitted", tmp_path)


@pytest.mark.parametrize(
    ("platform", "advice"), [("darwin", "virtual machine"), ("win32", "WSL 2")]
)
def test_other_systems_are_pointed_to_linux(platform, advice):
    assert advice in cure("", platform=platform)


def test_root_under_ubuntus_own_profile_is_told_to_be_an_ordinary_user(sandbox, tmp_path):
    (tmp_path / "etc/apparmor.d").mkdir(parents=True)
    (tmp_path / "etc/apparmor.d/bwrap-userns-restrict").touch()
    assert "ordinary user" in cure("setpriv: setresuid failed: Operation not permitted", tmp_path)


def test_choosing_cores_succeeds_and_changes_nothing(sandbox):
    code = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    code += "print(len(os.sched_getaffinity(0)))"
    assert trio.run(run_python, sandbox, code) == (0, f"{len(os.sched_getaffinity(0))}\n")


def test_a_failed_check_says_what_it_expected_and_what_it_got(monkeypatch):
    async def no_walls():
        return NoSandbox()

    monkeypatch.setattr("dos_tournaments.cli.host.doctor.open_sandbox", no_walls)
    probes = {"It plays": ("1 / 0", None), "It is stopped": ("pass", Verdict.MEMORY)}
    monkeypatch.setattr("dos_tournaments.hosting.doctor._LIMITS", probes)
    said = " ".join(dos("doctor", status=1).stdout.split())
    assert "read-only Expected a refusal of open('written', 'w'). Got no refusal" in said
    assert "It plays Expected a game with no forfeit. Got a forfeit for error: It raised" in said
    assert "ZeroDivisionError" in said
    assert "Expected a forfeit for memory. Got a game with no forfeit" in said
