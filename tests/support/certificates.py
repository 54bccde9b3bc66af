"""Certificates for 127.0.0.1, made as a host would make them."""

import shutil
import subprocess

from tests.support.tools import unavailable

CURVE = "ec -pkeyopt ec_paramgen_curve:"


def make_certificate(folder, kind=f"{CURVE}P-256"):
    """Gives the files of the certificate and its key."""
    if not shutil.which("openssl"):
        unavailable("openssl is not installed")
    folder.mkdir(exist_ok=True)
    make = f"openssl req -x509 -newkey {kind} -nodes -keyout key -out cert -subj /CN=test"
    make += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
    return folder / "cert", folder / "key"
