import os
import re
import subprocess
import sys
from pathlib import Path

from dos_sdk.client import Client
from tests.support.system import ROOT, serving


def test_the_tutorial_works_as_written(sandbox):
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
    settings = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = ""
    with serving("data") as server, Client(server.invitation) as host:
        host.create_competition("Cup")
        (team,) = host.add_teams(["Owls"])
        for language, code in blocks:
            if language == "python":
                Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
            else:
                script = ["sh", "-ec", code.replace("INVITATION", team.invitation)]
                printed += subprocess.check_output(
                    script, env=settings, input="1\n" * 300, text=True
                )
    assert "owl is better than old-owl" in printed
    assert "Version 1 is now the entry of Owls" in printed
