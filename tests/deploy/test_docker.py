"""The manual's way with Docker. Each test goes on from where the one before it ended."""

import json
import shutil

import pytest

from dos_tournaments.hosting.software import _VERSION_SCRIPTS
from tests.deploy import debian
from tests.deploy.guest import HOST_NAME, booted, system
from tests.deploy.images import put_images_into
from tests.deploy.manual import scripts_under
from tests.support.kept import from_conda_forge

START, BACK_UP, RESTORE, ADD_A_CLUSTER = scripts_under("With Docker")
HERE = f"cd {debian.CLONE}/docker\n"
DOS = f"{HERE}docker compose exec server dos"
STANDINGS = f"{DOS} standings --json 2>/dev/null"
COMPOSE = "docker-compose=2.26.0"  # From conda-forge, as Debian 12 has only version 1.


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    tree = tmp_path_factory.mktemp("docker") / "tree"
    docker = debian.extended("docker", system(), "apt-get install docker.io openssl")
    debian.run("cp", "--archive", docker, tree)
    (plugins := tree / "usr/local/lib/docker/cli-plugins").mkdir(parents=True)
    shutil.copy(from_conda_forge(COMPOSE) / "bin/docker-compose", plugins)
    debian.copy_the_checkout(tree)
    put_images_into(tree)
    with booted(tree) as machine:
        yield machine


def states(guest):
    """The last words of each container's status, such as (healthy)."""
    listed = guest.run("docker ps --all --format '{{.Names}} {{.Status}}'").splitlines()
    return {line.split()[0].removeprefix("dos-arena-"): line.partition(" ")[2] for line in listed}


def games_and_forfeits(guest):
    lines = json.loads(guest.run(STANDINGS))["standings"]
    return [(line["games"], line["forfeits"]) for line in lines]


def test_every_guard_holds_and_it_starts_healthy(guest):
    printed = guest.run(f"cd {debian.CLONE}\n{START}")
    assert "The rules are compiled.\nEvery guard holds." in printed
    assert f"@{HOST_NAME}:7433/" in printed
    assert states(guest)["server-1"].endswith("(healthy)")


def test_bots_see_every_toolchain_and_play_within_the_default_limits(guest):
    guest.run(f"{DOS} competition create Spring --target 1 --deals 2 --no-ladder")
    shown = json.loads(guest.run(f"{DOS} competition show --json 2>/dev/null"))
    assert shown["software"]["languages"].keys() == {"Python", *_VERSION_SCRIPTS}
    for bot, team in [("house:greedy", "Owls"), ("house:eager", "Hawks")]:
        assert f"now the entry of {team}" in guest.run(f"{DOS} submit {bot} --team {team}")
    guest.run(f"{DOS} tournament start")
    assert games_and_forfeits(guest) == [(4, 0), (4, 0)]
    guest.wait_until(f"curl -s http://{HOST_NAME}:8080/ | grep Hawks >/dev/null")


def test_a_backup_is_restored_into_new_volumes(guest):
    before = guest.run(STANDINGS)
    invitation = guest.run(f"{HERE}docker compose exec server cat dos-data/host-invitation")
    guest.run(HERE + BACK_UP)
    guest.run(HERE + RESTORE.replace("INVITATION", invitation.strip()))
    assert guest.run(STANDINGS) == before


def test_a_cluster_plays_a_tournament(guest):
    guest.run(HERE + ADD_A_CLUSTER)
    healthy = {name for name, state in states(guest).items() if state.endswith("(healthy)")}
    assert healthy == {"server-1", "database-1", "scheduler-1", "worker-1", "worker-2"}
    guest.run(f"{DOS} tournament start --deals 3")
    assert games_and_forfeits(guest) == [(6, 0), (6, 0)]
    builds = "docker exec dos-arena-worker-$n find /var/tmp -path '*/builds/*' -name bot.py"
    assert "bot.py" in guest.run(f"for n in 1 2; do {builds}; done")


def test_it_stops_cleanly(guest):
    guest.run(f"{HERE}docker compose stop")
    for name, state in states(guest).items():  # 137 is for one that had to be killed.
        assert state.startswith(("Exited (0)", "Exited (143)")), name
    assert "Traceback" not in guest.run(f"{HERE}docker compose logs server")
