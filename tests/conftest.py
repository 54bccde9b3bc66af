import gc
import os
import shutil
import sys

import pytest
import trio
from hypothesis import HealthCheck, settings

from dos_referee.bundles.store import BundleStore
from dos_referee.sandbox.opening import NoSandboxHere, open_sandbox
from tests.support.tools import unavailable

# As `dos` does. With a test on every core, NumPy's own threads only wait for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


# Which of `make test-quick`, `make test` and `make test-all` is the first to run a test.
SLOW_FIXTURES = {"sandbox", "browser"}
EXTENDED_FIXTURES = {"postgresql", "cluster", "proxied"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if (
            parameters.get("url") == "postgresql"
            or item.get_closest_marker("needs")
            or EXTENDED_FIXTURES.intersection(item.fixturenames)
        ):
            item.add_marker("extended")
        if item.get_closest_marker("extended") or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


def pytest_runtest_setup(item):
    for needed in item.iter_markers("needs"):
        for program in needed.args:
            if not shutil.which(program):
                unavailable(f"{program} is not installed")


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would go through every library and test.
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def with_shortcuts():
    from tests.support import shortcuts  # It loads NumPy, so it comes after the setting above.

    with pytest.MonkeyPatch.context() as patch:
        shortcuts.compile_sql_once(patch)
        shortcuts.write_guides_once(patch)
        shortcuts.try_the_sandbox_once(patch)
        if sys.platform != "win32":  # There, a pipe belongs to the trio.run that opened it.
            shortcuts.keep_idle_workers(patch)
        yield


@pytest.fixture(scope="session", autouse=True)
def apart_from_the_users_own_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOS_CONFIG", str(tmp_path_factory.mktemp("config")))
        patch.delenv("DOS_SERVER", raising=False)
        patch.delenv("DOS_DATABASE", raising=False)
        yield


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path):
    with pytest.MonkeyPatch.context() as patch:  # Not the test's own, which it may undo.
        patch.chdir(tmp_path)
        patch.setenv("DOS_CONFIG", str(tmp_path / "config"))
        yield


@pytest.fixture(scope="session")
def sandbox():
    try:
        return trio.run(open_sandbox)
    except NoSandboxHere as reason:
        unavailable(str(reason))


@pytest.fixture
def bundle_store(tmp_path):
    return BundleStore(tmp_path / "bundle_store")


@pytest.fixture
def few_guesses(monkeypatch):
    """A review guesses at the hidden cards only as often as a gross flaw needs."""
    monkeypatch.setattr("dos_tournaments.authoring.review.findings._GUESSES_A_GAME", 200)
    monkeypatch.setattr("dos_tournaments.authoring.review.findings._FEWEST_GUESSES", 3000)
    monkeypatch.setattr("dos_tournaments.authoring.review.examples._GUESSES", 50)
