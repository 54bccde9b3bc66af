"""The manual's way with systemd. Each test goes on from where the one before it ended."""

import json

import pytest

from tests.deploy import debian
from tests.deploy.guest import HOST_NAME, booted, system
from tests.deploy.manual import scripts_under

INSTALL, START, BACK_UP, RESTORE = scripts_under("With systemd")
STANDINGS = "dos standings --json 2>/dev/null"
UNIT = "/etc/systemd/system/dos-arena.service"


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    apt, _, the_rest = INSTALL.partition("\n")
    tree = tmp_path_factory.mktemp("systemd") / "tree"
    debian.run("cp", "--archive", debian.extended("toolchains", system(), apt), tree)
    debian.copy_the_checkout(tree)
    debian.inside(tree, f"cd {debian.CLONE}\n{the_rest}")
    debian.inside(tree, "cd /srv; dos new owl; dos new hawk --language cpp")
    with booted(tree) as machine:
        yield machine


def test_it_starts_and_every_guard_holds(guest):
    printed = guest.run(f"cd {debian.CLONE}\n{START}")
    assert "The rules are compiled.\nEvery guard holds." in printed
    assert "You have joined as the host" in printed


def test_every_guard_holds_under_the_units_restrictions_too(guest):
    as_doctor = "s/dos serve.*/dos doctor/; s/^Type=.*/Type=oneshot/; /^Restart/d"
    printed = guest.run(
        f"sed '{as_doctor}' {UNIT} >/run/systemd/system/doctor.service\n"
        "systemctl start doctor || true; journalctl --sync; journalctl -u doctor -o cat"
    )
    assert "Every guard holds." in printed


def test_bots_are_built_and_play_within_the_default_limits(guest):
    guest.run("dos competition create Spring --target 1 --deals 2 --no-ladder")
    assert "now the entry of Owls" in guest.run("dos submit /srv/owl --team Owls")
    assert "now the entry of Hawks" in guest.run("dos submit /srv/hawk --team Hawks")
    guest.run("dos tournament start")
    lines = json.loads(guest.run(STANDINGS))["standings"]
    assert [(line["games"], line["forfeits"]) for line in lines] == [(4, 0), (4, 0)]
    guest.wait_until(f"curl -s http://{HOST_NAME}:8080/ | grep Hawks >/dev/null")


def test_it_comes_back_after_a_kill(guest):
    before = guest.run(STANDINGS)
    guest.run("kill -9 $(systemctl show -P MainPID dos-arena)")
    guest.wait_until("[ $(systemctl show -P NRestarts dos-arena) = 1 ]")
    guest.wait_until("systemctl --quiet is-active dos-arena")
    assert guest.run(STANDINGS) == before


def test_a_backup_is_restored(guest):
    before = guest.run(STANDINGS)
    guest.run(BACK_UP)
    guest.run("dos team rename Owls Larks")
    guest.run(RESTORE)
    assert guest.run(STANDINGS) == before


def test_it_stops_cleanly(guest):
    guest.run("systemctl stop dos-arena")
    assert guest.run("systemctl show -P Result dos-arena") == "success\n"
    guest.run("pgrep --list-full --uid dos", status=1)
    assert "Traceback" not in guest.run("journalctl -u dos-arena -o cat")
