from pathlib import Path

import pytest

from dos_tournaments.folder import open_folder


@pytest.fixture
def database():
    with open_folder(Path("dos-data"), playing=True) as folder:
        yield folder.database
