"""Our image, built from its Dockerfile by Buildah, and stand-ins for those that Docker pulls."""

import hashlib
import json
import os

from tests.deploy import debian
from tests.support.kept import kept
from tests.support.system import ROOT

# As the official image does: set up at the first start, with a server that has only a socket.
_POSTGRES_START = """#!/bin/bash -e
if [ ! -s "$PGDATA/PG_VERSION" ]; then
    initdb --no-sync --username "$POSTGRES_USER" --pwfile <(echo "$POSTGRES_PASSWORD")
    echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
    pg_ctl start --wait --options "-c listen_addresses=''"
    createdb --username "$POSTGRES_USER" "$POSTGRES_USER"
    pg_ctl stop --wait
fi
exec postgres -c listen_addresses='*'
"""
_POSTGRES = f"""
apt-get install postgresql-common
echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf
apt-get install postgresql-15
rm -r /usr/lib/*/libLLVM* /usr/lib/*/libz3* /usr/lib/postgresql/15/lib/llvmjit*
install -d -m 700 -o postgres -g postgres /var/lib/postgresql/data
install /dev/stdin /usr/local/bin/start <<'END'
{_POSTGRES_START}END
true"""
_BUILT = ("server", "keys", "scheduler", "worker")
_PATH = f"PATH={debian.PATH}"


def put_images_into(tree):
    """Builds the images, and gives them to the Docker of this system, which is not running."""
    base = debian.base()
    postgres = debian.extended("postgres", base, _POSTGRES)
    # It is kept, so that the layer with the toolchains is built only once.
    storage = kept(
        "images", (base.name, postgres.name), lambda path: _stand_ins(path, base, postgres)
    )
    build = "build --layers --pull-never --format docker --file docker/Dockerfile --tag ours ."
    _buildah(storage, f"$buildah {build}\n$buildah rmi --prune")
    docker = tree / "var/lib/docker"
    ours = _store(storage, "ours", docker)
    # Compose finds each under the name that it would build it with.
    names = {f"dos-arena-{service}": {f"dos-arena-{service}:latest": ours} for service in _BUILT}
    names["postgres"] = {"postgres:15": _store(storage, "postgres:15", docker)}
    _write(docker / "image/overlay2/repositories.json", json.dumps({"Repositories": names}))


def _store(storage, image, docker):
    """Writes the image's files and settings as Docker 20.10 keeps them, and gives its id.

    It becomes one layer. `docker load` is too slow on the emulated machine.
    """
    layer = hashlib.sha256(image.encode()).hexdigest()
    files, link = docker / "overlay2" / layer, layer[:26].upper()
    _write(files / "link", link)
    (docker / "overlay2/l").mkdir(exist_ok=True)
    (docker / "overlay2/l" / link).symlink_to(f"../{layer}/diff")
    _buildah(
        storage,
        f"made=$($buildah from --pull-never {image})\n"
        f'cp --archive "$($buildah mount $made)" {files}/diff; $buildah rm $made\n'
        f"$buildah inspect --type image {image} >{files}/described",
    )
    for name, text in {"diff": f"sha256:{layer}", "cache-id": layer, "size": "0"}.items():
        _write(docker / "image/overlay2/layerdb/sha256" / layer / name, text)
    settings = json.loads(json.loads((files / "described").read_text())["Config"])
    layers = {"rootfs": {"type": "layers", "diff_ids": [f"sha256:{layer}"]}, "history": []}
    text = json.dumps(settings | layers)
    digest = hashlib.sha256(text.encode()).hexdigest()
    _write(docker / "image/overlay2/imagedb/content/sha256" / digest, text)
    return f"sha256:{digest}"


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _stand_ins(storage, base, postgres):
    storage.mkdir()
    settings = {
        "debian:12-slim": (base, f"--env {_PATH} --env PIP_CERT=/etc/outer-authorities.crt"),
        "postgres:15": (
            postgres,
            f"--env {_PATH}:/usr/lib/postgresql/15/bin --env PGDATA=/var/lib/postgresql/data "
            "--env LANG=C.UTF-8 --stop-signal SIGINT --cmd start",
        ),
    }
    for name, (tree, options) in settings.items():
        _buildah(
            storage,
            f'made=$($buildah from scratch); cp --archive {tree}/. "$($buildah mount $made)"\n'
            f"$buildah config {options} $made\n"
            f"$buildah commit --quiet --rm --format docker $made {name}",
        )


def _buildah(storage, script):
    """Runs a script that has $buildah. It needs no daemon, and its mounts go when it ends."""
    buildah = f"buildah --root {storage}/root --runroot {storage}/run --storage-driver overlay"
    settings = os.environ | {"BUILDAH_ISOLATION": "chroot", "buildah": buildah}
    debian.run("unshare", "--mount", "bash", "-exc", script, cwd=ROOT, env=settings)
