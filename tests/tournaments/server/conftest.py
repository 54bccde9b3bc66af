import pytest

from tests.support.server import arena_in


@pytest.fixture(scope="session")
def arena(sandbox, tmp_path_factory):
    """Shared, so every test also shows that competitions keep apart."""
    with arena_in(tmp_path_factory.mktemp("arena"), sandbox) as running:
        yield running
