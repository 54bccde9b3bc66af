from platform import python_version

import pytest

from dos_proto.v1.competition_pb2 import Software
from dos_tournaments.workers.import_check import (
    lacking_at_home,
    missing_imports,
    unfit_for_its_python,
)
from tests.support.bots import folder_of

SERVER = Software(packages={"torch": "2.1", "scikit-learn": "1.4"}, modules=["torch", "sklearn"])


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("", "import weights"),
        ("", "from .weights import worth"),
        ("", "from . import weights, SOME_NAME"),
        ("src/owl/", "from owl.weights import worth"),
        ("src/owl/", "from .weights import worth"),
    ],
)
def test_imports_are_followed_in_every_layout(folder, line):
    files = {f"{folder}bot.py": line, f"{folder}weights.py": "import torch, json, pandas"}
    assert missing_imports(folder_of(files | {"train.py": "import jax"}), SERVER) == ["pandas"]


@pytest.mark.parametrize(
    ("module", "software", "cure"),
    [
        ("torch", SERVER, "`dos python -m pip install torch==2.1`"),
        ("sklearn", SERVER, "scikit-learn==1.4"),
        ("torch", None, "dos python -m pip install NAME"),
    ],
)
def test_an_author_is_told_to_install_what_they_lack(module, software, cure):
    (warning,) = lacking_at_home(f"ModuleNotFoundError: No module named '{module}'", software)
    assert cure in warning


def test_an_author_is_not_told_to_install_what_the_server_lacks_too():
    assert not lacking_at_home("ModuleNotFoundError: No module named 'jax'", SERVER)


def test_a_compiled_module_or_one_in_other_letters_is_no_package_to_install():
    files = {"bot.py": "import fast, weights", "fast.abi3.so": "\0", "Weights.py": ""}
    assert not missing_imports(folder_of(files), SERVER)


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("own.py", "try: pass\nexcept* OSError: pass", f"your Python {python_version()}, but"),
        ("own.cpython-311-x86_64-linux-gnu.so", "", "built for another Python"),
        ("own.cpython-310-darwin.so", "", "built for another Python"),
        ("own.cp310-win_amd64.pyd", "", "built for another Python"),
        ("own.cpython-310-x86_64-linux-gnu.so", "", ""),
        ("own.py", "match 1:\n    case 1: pass", ""),
        ("train.py", "try: pass\nexcept* OSError: pass", ""),
    ],
)
def test_what_needs_another_python_than_the_servers_is_found_at_home(file, content, words):
    older = Software(languages={"Python": "3.10.4"})
    found = list(unfit_for_its_python(folder_of({"bot.py": "import own", file: content}), older))
    assert [words in each and "3.10.4" in each for each in found] == [True] * bool(words)
