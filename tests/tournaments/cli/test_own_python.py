import os
from pathlib import Path

from tests.support.system import dos

NOT_UTF8 = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
READS_AND_HASHES = """
from dos_sdk import Bot

WORD = open("word.txt").read()

class Owl(Bot):
    def choose(self, view):
        assert WORD == "\\u0141\\xf3d\\u017a"
        return view.legal[hash(WORD) % len(view.legal)]
"""


def test_dos_python_has_the_sdk_and_passes_all_on():
    code = "import dos_sdk, sys; print(sys.argv[1:]); sys.exit(3)"
    done = dos("python", "-c", code, "--help", "--", "a b", status=3)
    assert done.stdout == "['--help', '--', 'a b']\n"


def test_a_debugged_bot_reads_text_and_hashes_as_in_its_game():
    Path("owl.py").write_text(READS_AND_HASHES)
    Path("word.txt").write_text("Łódź", encoding="utf-8")
    game = dos("play", "owl.py", "house:eager", "--target", 1, "--json").stdout
    Path("game.json").write_text(game, encoding="utf-16")  # As PowerShell's > writes it.
    done = dos("debug", "game.json", "owl.py", env=NOT_UTF8 | {"PYTHONHASHSEED": "7"})
    assert "It chose otherwise in 0 of" in done.stdout
    assert "PYTHONHASHSEED" not in done.stderr


def test_a_profiler_keeps_its_process():
    profiled = ["-m", "cProfile", "-o", "profile", "-m", "dos_tournaments", "debug", "--help"]
    dos("python", *profiled)
    assert Path("profile").stat().st_size


def test_a_users_script_may_use_every_core():
    settings = {name: value for name, value in os.environ.items() if "BLAS" not in name}
    code = "import os; print(os.getenv('OPENBLAS_NUM_THREADS'))"
    assert dos("python", "-c", code, env=settings).stdout == "None\n"
