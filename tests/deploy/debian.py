"""Debian 12 in folders, made from its packages. What needs the network happens here."""

import shutil
import subprocess
from pathlib import Path

from tests.support.kept import kept
from tests.support.system import ROOT

AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")
CLONE = "/srv/clone"  # In a guest.
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_SETTINGS = {
    "PATH": PATH,
    "LANG": "C.UTF-8",
    "DEBIAN_FRONTEND": "noninteractive",
    "PIP_CERT": "/etc/outer-authorities.crt",  # This machine's, in case it is behind a proxy.
}


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def inside(tree, script):
    """Runs a script with the tree as its root. Its mount goes when it ends."""
    enter = 'mount -t proc proc "$1/proc" && exec chroot "$1" bash -exc "$2"'
    run("unshare", "--mount", "sh", "-c", enter, "sh", tree, script, env=_SETTINGS)


def base():
    """About what the image debian:12-slim has. No service starts in it when it is installed."""

    def make(tree):
        unread = [f"--dpkgopt=path-exclude=/usr/share/{n}/*" for n in ("doc", "locale", "man")]
        run(
            *("mmdebstrap", "--mode=root", "--variant=apt", "--dpkgopt=force-unsafe-io", *unread),
            *('--aptopt=APT::Install-Recommends "false"', '--aptopt=APT::Get::Assume-Yes "true"'),
            *("bookworm", tree),
        )
        (tree / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (tree / "usr/sbin/policy-rc.d").chmod(0o755)
        shutil.copy(AUTHORITIES, tree / _SETTINGS["PIP_CERT"].lstrip("/"))

    return kept("base", "bookworm", make)


def extended(name, parent, script):
    """A copy of a tree, in which the script has run."""

    def make(tree):
        run("cp", "--archive", parent, tree)
        inside(tree, f"mkdir -p /usr/share/man/man1; apt-get update; {script}; apt-get clean")

    return kept(name, (parent.name, script), make)


def copy_the_checkout(tree):
    """Copies the files to CLONE as they are now, committed or not."""
    folder = tree / CLONE.lstrip("/")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in filter(None, subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
