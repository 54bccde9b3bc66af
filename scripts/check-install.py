"""Installs the package as a user would, and plays a sandboxed tournament through to its site.

    python3 scripts/check-install.py wheel|sdist|git

All of it happens outside the checkout, in a new environment, as whoever runs this. `git` installs
the last commit. The wheel is built as pip builds it, and must come out compiled.
Then the installed server offers its own wheel, and a team follows the site's page on entering.
"""

import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlretrieve

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("proto/dos_proto", "referee/dos_referee", "sdk/dos_sdk", "tournaments/dos_tournaments")


def run(*command: object, cwd: Path) -> str:
    return subprocess.check_output(list(map(str, command)), cwd=cwd, text=True)


def environment(folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder, cwd=folder.parent)
    return folder / "bin"


def requirement(kind: str, scratch: Path) -> object:
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    builder = environment(scratch / "builder")
    run(builder / "pip", "install", "--quiet", "build", cwd=scratch)
    run(builder / "python", "-m", "build", f"--{kind}", "--outdir", "dist", ROOT, cwd=scratch)
    (built,) = (scratch / "dist").iterdir()
    return built


def left_out(installed: Path) -> list[str]:
    tracked = run("git", "ls-files", *PACKAGES, cwd=ROOT).splitlines()
    return [path for path in tracked if not (installed / path.partition("/")[2]).is_file()]


def check(kind: str, scratch: Path) -> None:
    os.environ.pop("PYTHONPATH", None)
    os.environ.update(DOS_CONFIG=str(scratch / "config"), PIP_DISABLE_PIP_VERSION_CHECK="1")
    wanted, programs = requirement(kind, scratch), environment(scratch / "venv")
    pins = ROOT / "constraints.txt"
    run(programs / "pip", "install", "--quiet", "--constraint", pins, wanted, cwd=scratch)
    (installed,) = scratch.glob("venv/lib/*/site-packages")
    if missing := left_out(installed):
        sys.exit(f"These files were not installed: {missing}")

    (home := scratch / "elsewhere").mkdir()
    dos = programs / "dos"
    if not json.loads(run(dos, "doctor", "--json", cwd=home))["compiled"]:
        sys.exit("The package was not compiled. Is there a C compiler, with Python's headers?")
    run(dos, "new", "mine", cwd=home)
    played = run(dos, "run", "mine", "house:random", "--deals=5", "--site=site", "--json", cwd=home)
    lines = [
        (each["bot"], each["games"], each["forfeits"]) for each in json.loads(played)["standings"]
    ]
    if sorted(lines) != [("house:random", 10, 0), ("mine", 10, 0)]:
        sys.exit(f"The tournament went wrong: {lines}")
    run(dos, "verify", "site/tournament-1", cwd=home)
    if len(list(home.glob("site/tournament-1/game-*.html"))) != 10:
        sys.exit("The site lacks replays.")
    serve = [dos, "serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--data=served"]
    with subprocess.Popen(serve, cwd=home, stdout=subprocess.PIPE, text=True) as server:
        try:
            site = next(line for line in server.stdout if "the site at" in line).split()[-1]
            run(dos, "competition", "create", "Cup", "--target=1", cwd=home)
            run(dos, "site", "--remote", "--out=copy", cwd=home)  # It waits for the site.
            for name, installer in [("Owls", "uv"), ("Hawks", "pip")]:
                (team,) = json.loads(run(dos, "team", "add", name, "--json", cwd=home))["teams"]
                follow_the_page_on_entering(site, team["invitation"], scratch / name, installer)
        finally:
            server.terminate()
    print(f"The {kind} install works, as user {os.getuid()}.")


def follow_the_page_on_entering(site: str, invitation: str, home: Path, installer: str) -> None:
    """With the system's own Python, which on Debian refuses to install outside an environment."""
    home.mkdir()
    page = Path(urlretrieve(f"{site}/competition-1.html", home / "page.html")[0]).read_text()
    (wheel,) = re.findall(r'href="([^"]+\.whl)"', page)
    urlretrieve(f"{site}/{wheel}", home / Path(wheel).name)
    commands = map(html.unescape, re.findall(r'(?s)<pre class="command">(.*?)</pre>', page))
    # `make test-install` has installed what the line with sudo would.
    passed_over = ("sudo ", "py ", "python3 " if installer == "uv" else "uv ")
    script = "\n".join(each for each in commands if not each.startswith(passed_over))
    version = wheel.split("-")[1]
    script += (
        "\ndos python -c 'import dos_tournaments.site.portable_wheel as w; print(w.version())'"
    )
    pins = str(ROOT / "constraints.txt")
    settings = {"PATH": f"{home}/bin:/usr/bin:/bin", "DOS_CONFIG": str(home / "config")}
    settings |= {"PIP_QUIET": "1", "PIP_CONSTRAINT": pins, "UV_CONSTRAINT": pins}
    settings |= {"UV_TOOL_DIR": str(home / "tools"), "UV_TOOL_BIN_DIR": str(home / "bin")}
    if installer == "uv":
        run(sys.executable, "-m", "pip", "install", "-qc", pins, "--target", home, "uv", cwd=home)
        settings["PATH"] += f":{Path(sys.executable).resolve().parent}"  # If Debian's is older.
    shell = ["sh", "-ec", script.replace("INVITATION", invitation)]
    printed = subprocess.check_output(shell, cwd=home, env=os.environ | settings, text=True)
    if version not in printed:
        sys.exit(f"A server that is installed from the kit would offer another than {version}.")
    if f"Version 1 is now the entry of {home.name}" not in printed:
        sys.exit(f"With {installer}, the page on entering led to no entry:\n{printed}")


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["sdist"], ["git"]):
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        check(sys.argv[1], Path(folder))
