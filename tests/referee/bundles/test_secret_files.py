import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from dos_referee.limits import Limits
from dos_sdk.sources import store_bot
from tests.referee.bundles.archives import zipped
from tests.support.bots import folder_of

INVITATION = f"dos+tls://{'ab' * 16}@arena.example.org:7433"


def key(form):
    new = ed25519.Ed25519PrivateKey.generate()
    return new.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())


SECRETS = {
    ".env": b"KEY=1",
    "conf/.env.local": b"KEY=1",
    ".ssh/config": b"Host lab",
    "deploy": key(serialization.PrivateFormat.OpenSSH),
    "cloud.json": json.dumps({"key": key(serialization.PrivateFormat.PKCS8).decode()}).encode(),
    "notes.md": f"Join with <{INVITATION}>.".encode(),
    "invitation.txt": INVITATION.encode("utf-16"),
    "upload.py": f"Client('{INVITATION}')".encode(),
    "train.ipynb": b"login('hf_" + b"x" * 34 + b"')",
}
HARMLESS = {
    "bot.py": b"open('weights.npz')",
    ".gitignore": b"*.npz\n.env",
    "weights.npz": bytes(range(256)),
    ".env.example": b"KEY=",
    "README.md": b"Run `dos join dos://TOKEN@HOST:7433`.",
    "pem.py": b"START = '-----BEGIN PRIVATE KEY-----'\nEND = '-----END PRIVATE KEY-----'",
    "vendor/tls/test.pem": key(serialization.PrivateFormat.PKCS8),
}


@pytest.mark.parametrize("as_archive", [False, True])
def test_secrets_stay_at_home_and_weights_that_git_ignores_go(as_archive, bundle_store):
    Path("bot.zip").write_bytes(zipped(SECRETS | HARMLESS))
    bot = "bot.zip" if as_archive else folder_of(SECRETS | HARMLESS)
    bundle = store_bot(bot, bundle_store, Limits())
    assert bundle_store.sizes_in(bundle.hash).keys() == HARMLESS.keys()
    assert (set(bundle.secrets.withheld), bundle.secrets.refusals) == (SECRETS.keys(), ())


def test_a_secret_file_stays_even_if_a_lone_script_names_it(bundle_store):
    folder = folder_of({"owl.py": "load_dotenv('.env')", ".env": "KEY=1"})
    assert store_bot(folder / "owl.py", bundle_store, Limits()).secrets.withheld == (".env",)


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("bot.py", {}),
        ("helper.py", {"bot.py": "import helper"}),
        ("weights.yaml", {"bot.py": "open('weights.yaml')"}),
        ("bot.cxx", {"bot.toml": "run = ['./bot']"}),
        ("src/main.rs", {"bot.toml": "run = ['./bot']"}),
    ],
)
def test_a_file_that_the_bot_needs_is_kept_for_play_at_home_with_a_refusal(
    path, others, bundle_store
):
    bundle = store_bot(folder_of({path: f"\n# {INVITATION}"} | others), bundle_store, Limits())
    assert path in bundle_store.sizes_in(bundle.hash)
    (refusal,) = bundle.secrets.refusals
    assert refusal.startswith(f"{path!r} has an invitation in line 2")
