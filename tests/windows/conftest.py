import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.kept import KEPT, kept
from tests.support.system import ROOT, dos, serving, until
from tests.windows.wine import bridge_for_trio, on_windows, started


def install_uv(folder):
    options = ["--quiet", "--platform", "win_amd64", "--only-binary", ":all:", "--target", folder]
    pip = [sys.executable, "-m", "pip", "install"]
    subprocess.run([*pip, *options, f"uv=={version('uv')}"], check=True)


@pytest.fixture(scope="session")
def invited(sandbox, tmp_path_factory):
    """A server on Linux, and what its host is told to send to a team."""
    data = tmp_path_factory.mktemp("server")
    with serving(data, "--tls", "--http", "127.0.0.1:0", "--workers", 1) as server:
        host = ["--server", server.invitation]
        dos("competition", "create", "Cup", "--no-ladder", *host)
        added = dos("team", "add", "Owls", *host)
        until(lambda: any(data.glob("site/guides/*.whl")))
        yield re.search(r"dos\+tls://\S+", added.stdout)[0], re.findall("uv.*--.*", added.stderr)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("home") / "Zoë's cours d'été").mkdir()
    return folder


@pytest.fixture(scope="session")
def windows(invited, home, tmp_path_factory):
    """A student's Windows, after the commands that came with the invitation."""
    with started(tmp_path_factory.mktemp("windows")) as machine:
        machine.path += [kept("windows-uv", version("uv"), install_uv) / "bin", home / "bin"]
        machine.settings |= {
            "UV_TOOL_DIR": on_windows(home / "tools"),
            "UV_TOOL_BIN_DIR": on_windows(home / "bin"),
            "UV_CACHE_DIR": on_windows(KEPT / "windows-downloads"),
            "UV_CONSTRAINT": on_windows(ROOT / "constraints.txt"),
            "PIP_CONSTRAINT": on_windows(ROOT / "constraints.txt"),
            "PIP_CACHE_DIR": on_windows(KEPT / "windows-downloads/pip"),
        }
        for line in invited[1]:
            machine.type(line, cwd=home)
        bridge_for_trio(home / "tools/dos-arena/Lib/site-packages")
        yield machine
