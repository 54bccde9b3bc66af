"""The manual's bot in C#, published with conda-forge's .NET."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.kept import from_conda_forge
from tests.support.system import ROOT, dos_json

pytestmark = pytest.mark.extended

RECIPE = (ROOT / "docs/languages.md").read_text().partition("## C#")[2].partition("\n## ")[0]
BLOCKS = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", RECIPE))


def pack_the_runtime(dotnet, packs):
    """At home, .NET fetches this pack from NuGet. Its files are those of the SDK's own runtime."""
    (runtime,) = dotnet.glob("shared/Microsoft.NETCore.App/*")
    pack = packs / "Microsoft.NETCore.App.Runtime.linux-x64" / runtime.name
    files = [*runtime.glob("*.dll"), *runtime.glob("*.so"), *dotnet.glob("host/fxr/*/*.so")]
    (pack / "data").mkdir(parents=True)
    listed = ""
    for file in files:
        shutil.copy(file, pack)
        kind = "Managed" if file.suffix == ".dll" else "Native"
        listed += f'<File Type="{kind}" Path="{file.name}" />'
    (pack / "data/RuntimeList.xml").write_text(f"<FileList>{listed}</FileList>")


def test_a_published_bot_plays_in_the_sandbox_within_the_default_limits(sandbox, tmp_path):
    dotnet = from_conda_forge("dotnet-sdk=10") / "lib/dotnet"
    pack_the_runtime(dotnet, tmp_path / "packs")
    settings = os.environ | {
        "PATH": f"{dotnet}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNETSDK_WORKLOAD_PACK_ROOTS": str(tmp_path),
        # With no network, and with no build server left running.
        "RestoreSources": str(tmp_path / "packs"),
        "DisableTransitiveFrameworkReferenceDownloads": "true",
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
    }
    subprocess.run(re.search("`(dotnet new.*?)`", RECIPE)[1].split(), env=settings, check=True)
    Path("Finch/Program.cs").write_text(BLOCKS["csharp"])
    subprocess.run(BLOCKS["sh"].split(), env=settings, check=True)
    Path("finch-linux/bot.toml").write_text(BLOCKS["toml"])
    report = dos_json("check", "finch-linux", "--edition", "first", "--seats", 2)
    assert [trial["forfeit"] for trial in report["trials"]] == [None]
