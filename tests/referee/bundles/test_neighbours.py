"""What goes with a Python file that is named by itself."""

import pytest

from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_sdk.sources import HOUSE_BOTS, store_bot
from tests.support.bots import folder_of, forfeits, play, source

BESIDE = {
    "helper.py": "from tables import cards",
    "tables/cards.py": "open('cards.txt')",
    "cards.txt": "",
    "weights.json": "",
    "net_first.npz": "",
    "net_second.npz": "",
    "data/Book.bin": "",
    "data/more/deep.bin": "",
    "fast.cpython-311-x86_64-linux-gnu.so": "",
    "random.py": "another bot",
    "train.py": "",
    "numpy/notes.txt": "",
    "owl.csv": "",
}
HELPERS = {"helper.py", "tables/cards.py", "cards.txt"}
NETS = {"net_first.npz", "net_second.npz"}


def sent_with(code, bundle_store, **more):
    bundle = store_bot(
        folder_of(BESIDE | more | {"owl.py": code}) / "owl.py", bundle_store, Limits()
    )
    return set(bundle_store.sizes_in(bundle.hash)) - {"bot.py"}


@pytest.mark.parametrize(
    ("code", "sent"),
    [
        ("import helper", HELPERS),
        ("def later():\n    from . import helper", HELPERS),
        ("import Helper", HELPERS),
        ("import fast", {"fast.cpython-311-x86_64-linux-gnu.so"}),
        ("Path(__file__).with_name('weights.json')", {"weights.json"}),
        ("NAME = './Weights.JSON'", {"weights.json"}),
        ("os.path.dirname(__file__) + '/weights.json'", {"weights.json"}),
        ("f'{HERE}/weights.json'", {"weights.json"}),
        ("f'net_{edition}.npz'", NETS),
        ("'net_%s.npz' % edition", NETS),
        ("HERE.glob('*.npz')", NETS),
        (r"open('data\\book.bin')", {"data/Book.bin"}),
        ("HERE / 'data' / name", {"data/Book.bin", "data/more/deep.bin"}),
        ("Path(__file__).with_suffix('.csv')", {"owl.csv", "bot.csv"}),
        ("import random, numpy", set()),
        ("settings['data'], '../weights.json', f'{a}.{b}', '*', '.', '/', ''", set()),
        ("'train.py'\nif __name__ == '__main__':\n    import train", set()),
        ("import helper +", set()),
    ],
)
def test_what_it_imports_or_names_goes_with_it_and_nothing_else(code, sent, bundle_store):
    assert sent_with(code, bundle_store) == sent


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_does_not_matter_how_windows_or_a_mac_saved_the_files(encoding, bundle_store):
    code = "import helper\r\nopen('donn\u00e9es.csv')\r\n".encode(encoding)
    sent = sent_with(code, bundle_store, **{"donne\u0301es.csv": ""})
    assert sent == HELPERS | {"donn\u00e9es.csv"}


def test_what_dosignore_names_stays(bundle_store):
    ignore = {".dosignore": "net_second.npz"}
    assert sent_with("f'net_{e}.npz'", bundle_store, **ignore) == {"net_first.npz"}


def test_a_file_plays_with_its_helper_and_its_weights(sandbox, bundle_store):
    code = source("assert helper.WEIGHTS == '[1]'", "import helper")
    files = {"owl.py": code, "helper.py": "WEIGHTS = open('w.json').read()", "w.json": "[1]"}
    assert not forfeits(play(sandbox, bundle_store, folder_of(files) / "owl.py"))


@pytest.mark.parametrize(
    ("files", "named", "words"),
    [
        ({"owl.py": "import bot", "bot.py": ""}, "owl.py", "Give that file another name"),
        ({"src/owl/bot.py": "import owl.cards"}, "src/owl/bot.py", "Name the project's folder"),
    ],
)
def test_it_stops_where_the_neighbours_cannot_be_sent(files, named, words, bundle_store):
    with pytest.raises(UserError, match=words):
        store_bot(folder_of(files) / named, bundle_store, Limits())


@pytest.mark.parametrize("name", ["weights.json", "data/weights.json"])
def test_no_link_leads_it_to_a_file_elsewhere(name, bundle_store):
    folder, elsewhere = (
        folder_of({"owl.py": f"open('{name}')"}),
        folder_of({"weights.json": "private"}),
    )
    (folder / "weights.json").symlink_to(elsewhere / "weights.json")
    (folder / "data").symlink_to(elsewhere)
    with pytest.raises(UserError, match="Put a copy in its place"):
        store_bot(folder / "owl.py", bundle_store, Limits())


@pytest.mark.parametrize("bot", HOUSE_BOTS)
def test_a_house_bot_is_one_file(bot, bundle_store):
    assert list(bundle_store.sizes_in(store_bot(bot, bundle_store, Limits()).hash)) == ["bot.py"]
