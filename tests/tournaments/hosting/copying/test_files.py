import re
import zipfile
from pathlib import Path

import pytest

from dos_sdk.sources import source_of
from dos_sdk.starters import PYTHON_STARTER, example_files, starter_files
from dos_tournaments.hosting.copying.files import borrowed, same_files
from tests.support.system import ROOT

POLICY = (ROOT / "benchmarks" / "short_commands.py").read_text()
PLANNER = """\
double judge(const Move& move, const double weights[], int edition, Random& rng) {
    double total = edition == 2 ? weights[0] * 1.5 : -weights[1] / 3;

    for (int place = 7; place >= 2; place -= 2) total += weights[place] * (place % 3 - 0.25);
    while (total > 40 || total < -40) total = total / 2 + rng.below(5);
    return move.cards.size() > 1 ? total * total - 9 : 4 - total;
}
"""
STARTER = (PYTHON_STARTER / "bot.py").read_text()


def findings(**teams):
    for team, files in teams.items():
        with zipfile.ZipFile(f"{team}.zip", "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
    found = same_files({team: Path(f"{team}.zip") for team in teams})
    return [(list(each.teams), list(each.paths), each.renamed) for each in found]


def test_files_are_the_same_whatever_their_names_sizes_and_line_ends():
    weights = bytes(range(256)) * 2000
    assert findings(
        owls={"bot.py": POLICY, "weights.bin": weights},
        ducks={"main.py": POLICY.replace("\n", "\r\n"), "w": weights},
        hawks={"bot.py": POLICY.replace("1", "2"), "weights.bin": weights + b"!"},
    ) == [(["owls", "ducks"], ["bot.py", "weights.bin"], False)]


@pytest.mark.parametrize(
    ("path", "source", "comment"), [("a.py", POLICY, "# it's mine"), ("a.hpp", PLANNER, "/* a\n*/")]
)
def test_a_copy_with_other_names_comments_and_layout_shows(path, source, comment):
    disguised = re.sub(r"\b(weights|edition|move|rng)\b", r"my_\1_größe", source)
    disguised = f"{comment}\n{disguised}".replace(" = ", "=").replace("\n\n", "\n")
    assert findings(a={path: source}, b={path: disguised}) == [(["a", "b"], [path], True)]


def test_what_everyone_was_given_is_left_out_though_another_release_wrote_it():
    given = dict(starter_files()) | {"greedy.py": source_of("house:greedy").read_bytes()}
    older = {
        "bot.py": STARTER.replace("Some things to try", "Ideas"),
        "dos/card.hpp": given["dos/card.hpp"] + b"constexpr int older = 1;",
        "bot.toml": "# a long comment\n" * 20,
        "__init__.py": "from .bot import *\n",
    }
    assert findings(a=given, b=given, c=older, d=older) == []


def test_the_example_is_left_out_but_for_what_teams_changed_in_the_same_way():
    given = example_files("searcher")
    changed = given | {
        "first_edition.weights": given["first_edition.weights"].replace(b"1", b"2"),
        "planner.hpp": given["planner.hpp"] + b"constexpr int deeper = 1;",
    }
    ((teams, paths, _),) = findings(a=given, b=given, c=changed, d=changed)
    assert (teams, sorted(paths)) == (["c", "d"], ["first_edition.weights", "planner.hpp"])


def test_small_changes_to_the_starter_match_only_if_they_are_the_same():
    def changed(term):
        return {"bot.py": STARTER.replace("len(move.cards)", f"len(move.cards) + move.{term}")}

    found = findings(a=changed("bonus"), b=changed("colour_match"), c=changed("bonus"))
    assert found == [(["a", "c"], ["bot.py"], False)]


def test_unclosed_comments_and_strings_and_bytes_that_are_no_text_are_read():
    files = {"a.c": "/* " * 80_000, "b.py": "'\\" * 80_000, "c.js": bytes(range(256))}
    assert findings(a=files, b=files) == [(["a", "b"], list(files), False)]


@pytest.mark.parametrize(
    ("code", "house_bots"),
    [
        ("from dos_sdk.house.search import Search as Base", ["house:search"]),
        ("from dos_sdk.house import (\n  greedy,\n  search)", ["house:greedy", "house:search"]),
        (source_of("house:search").read_text().replace("Planner", "Mine"), ["house:search"]),
        (f"import random\nsearch = 1\n{STARTER}{POLICY}", []),
    ],
    ids=["subclass", "modules", "copy", "own"],
)
def test_a_house_bot_that_is_imported_or_copied_is_listed(code, house_bots):
    findings(owls={"lib/mine.py": code})
    listed = borrowed({"owls": Path("owls.zip")})
    assert [(each.house_bot, each.path) for each in listed] == [
        (bot, "lib/mine.py") for bot in house_bots
    ]
