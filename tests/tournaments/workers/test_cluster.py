"""Two workers that stay up, over mutual TLS."""

import json
import socket
import sys
import sysconfig
import zipfile
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import dask.config
import pytest
import trio

from dos_referee.bundles.packages import environment
from dos_referee.bundles.store import BundleLost
from dos_referee.errors import HostFault, UserError
from dos_referee.sandbox.plain import NoSandbox
from dos_sdk.client import Client
from dos_tournaments.workers.building import DoesNotBuild
from dos_tournaments.workers.cluster import installation
from dos_tournaments.workers.cluster.address import Cluster
from dos_tournaments.workers.cluster.pool import cluster_workers
from tests.support.bots import (
    builds_only_once,
    faulty_after_its_trial,
    folder_of,
    forfeits,
    python_bot,
    sitting_of,
    source,
)
from tests.support.cluster import dask_in, make_keys
from tests.support.server import enter
from tests.support.system import dos, ignore, serving, until


@pytest.fixture(scope="module")
def running(sandbox, tmp_path_factory):
    """The workers' homes lie among their Python packages, a folder that bots are shown."""
    folder = tmp_path_factory.mktemp("cluster")
    shown = Path(sysconfig.get_path("purelib", vars={"base": folder / "prefix"}))
    with dask_in(folder) as running:
        running.wheels = folder / "wheels"
        running.wheels.mkdir()
        running.pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(running.wheels)}
        preload = ["--preload", f"import site; site.PREFIXES.append({str(folder / 'prefix')!r})"]
        running.workers = [
            running.start_worker(*preload, nanny=nanny, under=shown / name, **running.pip)
            for name, nanny in [("a", True), ("b", False)]
        ]
        yield running


@pytest.fixture
def configure(monkeypatch):
    """Gives a function that points Dask, here and in commands, at a folder of keys."""

    def use(keys):
        monkeypatch.setenv("DASK_CONFIG", str(keys))
        dask.config.refresh(paths=[str(keys)])

    yield use
    dask.config.refresh()


@pytest.fixture
def cluster(running, configure):
    configure(running.keys)
    return running


@asynccontextmanager
async def both_workers(cluster, bundle_store):
    told, changed = [], trio.Semaphore(0)

    def tell(note):
        told.append(note)
        changed.release()

    with trio.fail_after(120):
        async with cluster_workers(Cluster.at(cluster.address), bundle_store, tell) as workers:
            while workers.capacity < 2:
                await changed.acquire()
                assert "takes no work" not in told[-1]
            workers.told = told
            yield workers


def with_manifest(manifest):
    return folder_of({"bot.py": source(), "bot.toml": manifest})


async def test_each_worker_gets_a_bundle_once_and_builds_it(cluster, bundle_store, sandbox):
    def received():
        return [node.log().count("out-of-band function 'receive'") for node in cluster.workers]

    async def play():
        results.append(await workers.play(sitting, counts.append))

    bot = folder_of(
        {
            "bot.py": source(at_import="import made"),
            "bot.toml": 'build = ["touch", "made.py"]',
        }
    )
    sitting, results, counts, before = (
        sitting_of(bundle_store, bot, bot, deals=3),
        [],
        [],
        received(),
    )
    async with both_workers(cluster, bundle_store) as workers, trio.open_nursery() as tasks:
        for _ in range(4):
            tasks.start_soon(play)

    assert received() == [count + 1 for count in before]
    assert not bundle_store.build_of(sitting.bundles[0]).exists()
    local = await sitting.run(bundle_store, sandbox)
    assert not forfeits(local)
    assert [result.games for result in results] == [local.games] * 4
    assert sum(counts) == 12


async def test_a_bot_sees_no_key_nor_anything_of_dasks(cluster, bundle_store):
    spy = """
        for root in [path for path in sys.path if os.path.isdir(path + "/a")]:
            for folder, _, names in os.walk(root):
                for path in [os.path.join(folder, name) for name in names]:
                    print(os.path.relpath(path, root))
    """
    sitting = sitting_of(bundle_store, python_bot(at_import=spy))
    async with both_workers(cluster, bundle_store) as workers:
        seen = (await workers.play(sitting, ignore)).seats[0].log.split()
    (node,) = (node for node in cluster.workers if [*node.home.rglob(sitting.bundles[0])])
    home = f"{node.home.parent.name}/{node.home.name}/"
    assert [path.removeprefix(home) for path in seen if path.startswith(home)] == ["log"]


async def test_the_servers_package_versions_and_limits_hold(cluster, bundle_store, monkeypatch):
    def publish(version):
        with zipfile.ZipFile(cluster.wheels / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tiny.py", f"VERSION = {version}")
            about = f"tiny-{version}.dist-info"
            metadata = f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n"
            wheel.writestr(f"{about}/METADATA", metadata)
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{about}/RECORD", "")

    for name, value in cluster.pip.items():
        monkeypatch.setenv(name, value)
    publish(1)
    environment(bundle_store, ["tiny"])
    publish(2)
    looks = "import importlib.util, tiny; print(tiny.VERSION, importlib.util.find_spec('dask'))"
    sitting = sitting_of(bundle_store, python_bot("burn(1)", looks), bank_ms=200)
    async with both_workers(cluster, bundle_store) as workers:
        result = await workers.play(replace(sitting, packages=("tiny",)), ignore)
    assert result.seats[0].log.split()[:2] == ["1", "None"]
    assert [(forfeit.seat, forfeit.verdict) for forfeit in forfeits(result)] == [(0, "timeout")]


async def test_a_build_is_blamed_only_if_it_fails_on_the_server_too(cluster, bundle_store, sandbox):
    sitting = sitting_of(bundle_store, builds_only_once(bundle_store))
    only_here = sitting_of(bundle_store, with_manifest('build = ["printenv", "PYTEST_VERSION"]'))
    address = Cluster.at(cluster.address)
    async with cluster_workers(address, bundle_store, print, sandbox) as workers:
        with pytest.raises(DoesNotBuild, match="zztoo late"):
            await workers.play(sitting, ignore)
        result = await workers.play(
            replace(sitting, unbuilt=frozenset(sitting.bundles[:1])), ignore
        )
        assert [forfeit.seat for forfeit in forfeits(result)] == [0]
    async with cluster_workers(address, bundle_store, print, NoSandbox()) as workers:
        with pytest.raises(HostFault, match=r"Every worker failed.*does not build there"):
            await workers.play(only_here, ignore)


async def test_what_a_worker_lacks_is_never_scored(cluster, bundle_store, monkeypatch):
    monkeypatch.setattr(installation, "modules", lambda: frozenset(["only_here"]))
    swapped = sitting_of(bundle_store, python_bot("'swapped'"))
    bundle_store.zip_of(swapped.bundles[0]).write_bytes(
        bundle_store.zip_of(swapped.bundles[1]).read_bytes()
    )
    failing = {
        "does not build there": sitting_of(bundle_store, with_manifest('build = ["false"]')),
        "needs the program cobol": sitting_of(bundle_store, with_manifest('run = ["cobol"]')),
        "needs the module only_here": sitting_of(
            bundle_store, python_bot(at_import="import only_here")
        ),
    }
    async with both_workers(cluster, bundle_store) as workers:
        for reason, sitting in failing.items():
            with pytest.raises(HostFault, match=f"Every worker failed.*{reason}"):
                await workers.play(sitting, ignore)
            assert sum(reason in note for note in workers.told) == 2
        with pytest.raises(BundleLost, match=swapped.bundles[0]):
            await workers.play(swapped, ignore)
        typo = sitting_of(bundle_store, python_bot(at_import="import nowhere"))
        assert forfeits(await workers.play(typo, ignore))


async def test_a_sitting_that_fails_on_one_worker_goes_to_the_other(cluster, bundle_store):
    sitting = sitting_of(bundle_store, python_bot("'blocked'"))
    async with both_workers(cluster, bundle_store) as workers:
        (root,) = cluster.workers[0].home.glob("work/*/*/dos")
        (root / "builds").mkdir(exist_ok=True)
        (root / "builds" / sitting.bundles[0]).touch()  # In the way of its build.
        for _ in range(2):  # The workers take turns, so one of these starts on the broken one.
            assert not forfeits(await workers.play(sitting, ignore))
    (note,) = (note for note in workers.told if "failed" in note)
    assert cluster.workers[0].address in note


def test_pausing_cancelling_and_a_killed_server_stop_the_sittings(cluster):
    def playing():
        return [bool(node.bots()) for node in cluster.workers]

    stalling = faulty_after_its_trial("time.sleep(55)")
    with serving("data", "--cluster", cluster.address) as server, Client(server.invitation) as host:
        dos("competition", "create", "Cup", "--target=1", "--no-ladder", "--limit", "bank_ms=60000")
        host.add_teams(["A", "B"])
        enter(host, stalling, "A")
        enter(host, stalling, "B")
        steps = [
            (lambda: host.start_tournament(1), host.pause_tournament),
            (host.resume_tournament, host.cancel_tournament),
            (lambda: host.start_tournament(1), server.kill),
        ]
        for start, stop in steps:
            start()
            until(lambda: all(playing()))
            stop()
            until(lambda: not any(playing()), seconds=20)


def test_a_stage_is_added_on_the_cluster(cluster):
    bot = python_bot("'staged'")
    dos("run", bot, "house:eager", "--deals=1", "--target=1")
    added = dos(
        "tournament", "add-stage", "--data=dos-data", "--cluster", cluster.address, "--json"
    )
    assert json.loads(added.stdout)["standings"][0]["games"] == 4
    built = {path.name for node in cluster.workers for path in node.home.glob("**/builds/*")}
    assert built >= {path.name for path in Path("dos-data/builds").iterdir()}


async def test_keys_from_another_authority_are_refused(cluster, configure, bundle_store, tmp_path):
    configure(make_keys(tmp_path / "strangers"))
    with pytest.RaisesGroup(pytest.RaisesExc(UserError, match="authority signed both")):
        async with cluster_workers(Cluster.at(cluster.address), bundle_store, print):
            pass


async def test_an_address_where_nothing_listens_is_named(bundle_store):
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unopened.getsockname()[1]}"
        with pytest.RaisesGroup(pytest.RaisesExc(UserError, match=f"Nothing answers at {address}")):
            async with cluster_workers(Cluster.at(address), bundle_store, print):
                pass


@pytest.mark.parametrize(
    ("address", "cure"),
    [
        ("", "One looks like"),
        ("127.0.0.1:8786", "One looks like"),
        ("tls://127.0.0.1", "One looks like"),
        ("tls://127.0.0.1:99999", "One looks like"),
        ("tcp://scheduler.invalid:8786", "Use tls://"),
        ("tls://127.0.0.1:8786", "needs certificates"),
    ],
)
def test_an_unfit_address_is_refused_without_connecting(address, cure, configure, tmp_path):
    configure(tmp_path)
    with pytest.raises(UserError, match=cure):
        Cluster.at(address)


def test_a_missing_key_is_named(configure, tmp_path):
    configure(make_keys(tmp_path / "keys"))
    Path("keys/member.key").unlink()
    with pytest.raises(UserError, match="cannot be loaded"):
        Cluster.at("tls://127.0.0.1:8786")


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"pip install distributed"):
        Cluster.at("tls://127.0.0.1:8786")
