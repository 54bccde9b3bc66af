import os
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from dos_referee.bundles.manifest import read_manifest
from dos_referee.errors import UserError
from dos_referee.limits import Limits
from dos_referee.protocol.replies import read_reply
from dos_referee.records.replay import Replay
from dos_referee.rules.settings import Rules
from dos_referee.seats import seat
from dos_sdk import starters
from dos_tournaments.cli.author.new import LANGUAGES, new
from tests.support.bots import folder_of, forfeits, play
from tests.support.starters import offer_tables
from tests.support.system import dos
from tests.support.tools import posix_only

NEEDS = {"python": None, "javascript": "node", "cpp": "g++", "java": "javac", "rust": "cargo"}


def dos_new(*arguments):
    done = CliRunner().invoke(new, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


TEXT = 'a "b" \\ é 🂡'
PARAMS = f"[params]\nwild = 0.25\ndepth = 1\nbold = true\nmotto = '{TEXT}'\n"
# For each language: its file, a line of `choose`, and what notes the parameters before that line.
# Java and Rust parse moves with no engine to check them, so they note a move's fields too.
NOTING = {
    "python": (
        "bot.py",
        "return max(",
        "p = self.params; self.note(p['motto']); print(p['wild'] * p['depth'] * p['bold']); ",
    ),
    "javascript": (
        "bot.mjs",
        "return view.legal",
        "const p = table.params; table.note(p.motto); table.note(p.wild * p.depth * p.bold);",
    ),
    "cpp": (
        "bot.cpp",
        "Move best =",
        """note(param<std::string>("motto"));
        note(param<double>("wild") * param<int>("depth") * param<bool>("bold"));""",
    ),
    "java": (
        "Bot.java",
        "int best =",
        """Params p = decision.params();
        decision.note(p.text("motto"));
        decision.note(p.flag("bold") ? p.number("wild") * p.integer("depth") : 0);
        decision.note(legal.get(legal.size() / 2));""",
    ),
    "rust": (
        "src/main.rs",
        "let mut best =",
        """decision.note(decision.param::<String>("motto"));
        let (wild, depth): (f64, i32) = (decision.param("wild"), decision.param("depth"));
        decision.note(if decision.param("bold") { wild * f64::from(depth) } else { 0.0 });
        decision.note(format!("{:?}", legal[legal.len() / 2]));""",
    ),
}


def add_notes(folder, file, line, code):
    source = Path(folder, file).read_text()
    assert source.count(line) == 1
    Path(folder, file).write_text(source.replace(line, code + line))
    with Path(folder, "bot.toml").open("a", encoding="utf-8") as manifest:
        manifest.write(PARAMS)


def fields_of(move):
    def of_card(card):
        return [card.kind, card.colour, card.number or 0] if card else []

    fields = [move.kind, *(field for card in (*move.cards, move.target) for field in of_card(card))]
    fields += [move.colour_match, move.pile]
    fields += [*of_card(move.top.card), move.top.colour] if move.top else []
    return [str(getattr(field, "name", field)).lower().replace("_", "") for field in fields]


def check_notes(result, with_moves):
    asked = [
        (place, step)
        for place, game in enumerate(result.games)
        for step in Replay.of(game.record)
        if step.seat == 0 and step.decided
    ]
    for note, (place, step) in zip(result.seats[0].notes, asked, strict=True):
        motto, product, *move = note.text.split("\n")
        assert (note.game, note.step, motto, product) == (place, step.number, TEXT, "-0.75")
        if with_moves:
            written = move[0].lower().replace("_", "").replace("null", "none")
            found = re.findall(r"(?:kind|colour|number|match|pile)[=:] ?(?:some\()?(\w+)", written)
            assert found == fields_of(step.legal[len(step.legal) // 2])


in_each_language = pytest.mark.parametrize(
    "language",
    [
        pytest.param(name, marks=[pytest.mark.needs(NEEDS[name])] if NEEDS[name] else [])
        for name in LANGUAGES
    ],
)


@in_each_language
def test_a_starter_beats_random_with_the_python_starters_moves_and_has_notes_and_parameters(
    language, sandbox, bundle_store
):
    dos_new("mine", "--language", language)
    dos_new("model")
    add_notes("mine", *NOTING[language])
    for edition in ("first", "second"):
        options = {"rules": Rules.of(edition, 2, 200), "deals": 32, "log_kib": 10_000}
        result = play(sandbox, bundle_store, "mine@depth=-3", "house:random", **options)
        assert not forfeits(result), result.seats[0].log
        check_notes(result, with_moves=language in ("java", "rust"))
        assert result.seats[0].tables == 1
        # A bot no better than random wins so many less than once in 250 times.
        assert sum(game.winner == 0 for game in result.games) >= 24
    if language != "python":
        model = play(sandbox, bundle_store, "model", "house:random", **options)
        assert [game.record for game in result.games] == [game.record for game in model.games]


# What notes the time left, and then works for 3 ms.
TIMING = {
    "python": """self.note(int(1000 * view.time_left))
        from time import process_time
        end = process_time() + 0.003
        while process_time() < end: pass
        """,
    "javascript": """table.note(Math.floor(table.timeLeftMs));
        for (const end = performance.now() + 3; performance.now() < end; );""",
    "cpp": """note(view.time_left_ms);
        for (auto end = std::clock() + 3 * CLOCKS_PER_SEC / 1000; std::clock() < end;) {}""",
    "java": """decision.note(decision.timeLeftMs());
        for (long end = System.nanoTime() + 3_000_000; System.nanoTime() < end; );""",
    "rust": """decision.note(decision.time_left_ms());
        let begun = std::time::Instant::now();
        while begun.elapsed().as_millis() < 3 {}""",
}


@in_each_language
def test_at_many_tables_a_starter_gives_each_decision_the_time_that_is_left(
    language, sandbox, bundle_store
):
    dos_new("mine", "--language", language)
    add_notes("mine", *NOTING[language][:2], TIMING[language])
    offer_tables("mine", language, 4)
    requests = []

    def keep_notes(answer, request, legal_counts, notes):
        choices = read_reply(answer, request, legal_counts, notes)
        requests.append([int(notes[table]) for table in legal_counts if table in notes])
        return choices

    with patch.object(seat, "read_reply", keep_notes):
        assert not forfeits(play(sandbox, bundle_store, "mine", "house:random", deals=4))
    assert max(map(len, requests)) == 4
    assert all(first - second >= 2 for left in requests for first, second in pairwise(left))


@pytest.mark.needs("rustc")
def test_without_cargo_the_rust_starter_builds_with_rustc_alone(sandbox, bundle_store):
    dos_new("with", "--language", "rust")
    with patch.dict(os.environ, PATH=""):
        dos_new("without", "--language", "rust")
    assert sorted(path.name for path in Path("with").iterdir()) == ["Cargo.toml", "bot.toml", "src"]
    assert sorted(path.name for path in Path("without").iterdir()) == ["bot.toml", "src"]
    assert read_manifest(Path("without")).build[0] == "rustc"
    assert not forfeits(play(sandbox, bundle_store, "without"))


def test_every_starter_is_offered():
    folders = Path(starters.__file__).parent.glob("[!_]*")
    assert {folder.name for folder in folders} == set(LANGUAGES)


def test_the_example_gets_the_cpp_starters_engine_and_its_folders_name(bundle_store):
    dos_new("owl", "--example", "searcher")
    dos_new("plain", "--language", "cpp")
    example, starter = (
        {path.name: path.read_bytes() for path in Path(bot, "dos").iterdir()}
        for bot in ("owl", "plain")
    )
    assert example == starter
    assert '#include "planner.hpp"' in Path("owl/bot.cpp").read_text()
    assert bundle_store.add(Path("owl"), Limits()).name == "owl"


def test_the_example_is_refused_in_another_language():
    with pytest.raises(UserError, match="Leave out --language"):
        dos_new("owl", "--example", "searcher", "--language", "rust")
    assert not Path("owl").exists()


def test_nested_folders_are_copied_but_for_pythons_cache(monkeypatch):
    starter = folder_of({"java/a/b/Deep.java": "deep", "java/a/C": "", "java/__pycache__/x": ""})
    monkeypatch.setattr(starters, "__file__", str(starter / "__init__.py"))
    assert "Wrote a/, bot.toml in mine." in dos_new("mine", "--language", "java")
    assert Path("mine/a/b/Deep.java").read_text() == "deep"


@pytest.mark.parametrize("name", ["007", "true", 'a "b" \\ #c', "Zoë 🂡", "it's $HOME", "-x", "me"])
@posix_only
def test_any_name_stays_text_and_the_next_commands_can_be_pasted(name, bundle_store):
    check, game, review = map(shlex.split, dos_new("--", name).splitlines()[-3:])
    assert bundle_store.add(Path(name), Limits()).name == name
    bot = f"./{name}" if name in ("-x", "me") else name
    assert check == ["dos", "check", bot]
    assert game == ["dos", "play", bot, "house:greedy"]
    assert review == ["dos", "review", bot]


def test_a_starter_and_a_copy_of_it_are_named_by_their_folders(bundle_store):
    dos_new("bots/quick", "--language", "rust")
    folders = [Path("bots/quick"), shutil.copytree("bots/quick", Path("older"))]
    assert [bundle_store.add(each, Limits()).name for each in folders] == ["quick", "older"]


@pytest.mark.parametrize("name", ["", ".", "..", "x" * 41, "a\x1bb", "house:mine"])
def test_an_unfit_name_is_refused_and_nothing_is_written(name):
    with pytest.raises(UserError):
        dos_new(name)
    assert not list(Path().iterdir())


def test_nothing_is_overwritten():
    dos_new("mine")
    Path("mine/bot.py").write_text("a week of work")
    assert "already exists" in dos("new", "mine", status=1).stderr
    assert Path("mine/bot.py").read_text() == "a week of work"
