import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import trio
import trio.testing

from dos_referee.rules.settings import Edition
from dos_tournaments.authoring.engine_check import check_engine
from dos_tournaments.authoring.engine_games import DEFAULT_GAMES, CheckedGame, rules_to_check
from dos_tournaments.authoring.rare_rules import RARE_RULES
from tests.support.system import ROOT, dos
from tests.support.tools import posix_only

pytestmark = pytest.mark.slow

ENGINE = ["node", "mine/check.mjs"]


def copy_the_javascript_engine(*changes):
    shutil.copytree(ROOT / "sdk/dos_sdk/starters/javascript", "mine")
    for name, old, new in changes:
        [file] = Path("mine").rglob(f"{name}.mjs")
        assert file.read_text().count(old) == 1
        file.write_text(file.read_text().replace(old, new))


@pytest.mark.needs("node")
def test_the_javascript_engine_passes_the_default_run_which_reaches_every_rare_rule():
    copy_the_javascript_engine()
    report = json.loads(dos("check-engine", "--json", *ENGINE).stdout)
    assert (report["passed"], report["games"]) == (True, DEFAULT_GAMES)
    assert report["claims"] == ["ordered", "positions", "forfeits"]
    assert report["unreached"] == {"first": [], "second": []}


def test_the_default_run_reaches_every_rare_rule_for_an_engine_with_no_claims_too():
    variants = rules_to_check(None, None)
    unreached = {edition: set(RARE_RULES[edition]) for edition in Edition}
    for done in range(DEFAULT_GAMES):
        rules = variants[done % len(variants)]
        if unreached[rules.edition]:
            exchanges = CheckedGame(rules, "0", done + 1, ()).exchanges(unreached[rules.edition])
            assert {each.lines[-1].split()[0] for each in exchanges} == {"game", "move"}
    assert unreached == {Edition.FIRST: set(), Edition.SECOND: set()}


@pytest.mark.needs("node")
def test_an_engine_may_claim_nothing_give_only_the_needed_fields_and_use_any_order():
    copy_the_javascript_engine(
        ("check", "ready ordered positions forfeits", "ready"),
        ("check", 'game.legal.join(", ")', '[...game.legal].reverse().join(" ,")'),
        ("check", '].join("; ")', '].slice(0, 3).reverse().join(";") + ";\\r"'),
    )
    said = dos("check-engine", "--games", 1, "--seats", 4, "--edition", "second", *ENGINE).stdout
    assert "Passed. Games: 1." in said
    assert "never reached, in the second edition" in said
    assert "the turn limit" in said


MISTAKES = {
    "move lacking": ("second_edition", "if (first !== second) plays", "if (false) plays"),
    "move allowed": ("second_edition", "!this.demand || played.cards.length === 2", "true"),
    "move repeated": ("first_edition", "distinct(this.#hand)", "this.#hand"),
    "order": ("first_edition", "distinct(this.row)", "new Set(this.row)"),
    "score": ("cards", '"first" ? 20 : 50', '"first" ? 20 : 40'),
    "reshuffle": ("round", "[...order].reverse()", "[...order]"),
    "turn limit": ("round", "TURN_CAP = 500", "TURN_CAP = 499"),
    "tie after a forfeit": ("game", " || round.pointsHeld(a) - round.pointsHeld(b)", ""),
    "position": ("check", "game = parsePosition(line)", "parsePosition(line)"),
}


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("move lacking", "The engine lacks `play "),
        ("move allowed", "The engine wrongly allows `pass`."),
        ("move repeated", "The engine repeats `lay "),
        ("order", "not in the referee's order"),
        ("score", "The field `scores` differs."),
        ("reshuffle", "The field `hands` differs."),
        ("turn limit", "turns_taken  498"),
        ("tie after a forfeit", "The field `winner` differs."),
        ("position", "The field `hands` differs."),
    ],
)
@pytest.mark.needs("node")
def test_a_mistake_is_named_and_can_be_repeated(mistake, named):
    copy_the_javascript_engine(MISTAKES[mistake])
    said = dos("check-engine", "--messages", "sent.txt", *ENGINE, status=1).stdout
    assert named in said
    assert re.search(r"\n  hands .*,", said)
    assert "To repeat it: node mine/check.mjs < sent.txt" in said

    sent = Path("sent.txt").read_text()
    assert f"as line {len(sent.splitlines())}:\n  {sent.splitlines()[-1]}\n" in said
    again = subprocess.run(ENGINE, input=sent, capture_output=True, text=True, check=True)
    shown = [line.split(maxsplit=1)[1] for line in said.splitlines() if line.startswith("  engine")]
    shown += re.findall("The engine gave up: (.*)", said)
    assert shown
    assert all(value in again.stdout.splitlines()[-1] for value in shown)


@pytest.mark.parametrize(
    ("script", "named"),
    [
        ("exit 3", "exited (3)"),
        ("echo ready; read a; read b; read c; kill -TERM $$", "was ended by SIGTERM"),
        ("echo Welcome", "must start with `ready`, but the engine answered 'Welcome'"),
        ("echo ready orderd", "The only claims are ordered"),
        ("echo ready; printf 'thinking \\033\\377\\n'", "belongs on standard error"),
        ("echo ready; echo", "needs the field `scores`"),
        ("echo ready; echo 'seat 0; seat 1'", "`seat` must come only once"),
        ("echo ready; echo scores 0 0", "has no `legal`"),
        ("echo ready; echo 'scores 0 0; winner 1'", "the game is not over"),
        ("echo ready; echo error no deck", "The engine gave up: error no deck"),
        ("head -c 1100000 /dev/zero", "without a newline"),
    ],
)
@posix_only
def test_a_crash_or_nonsense_is_explained(script, named):
    said = dos("check-engine", "sh", "-c", script, status=1).stdout
    assert named in said
    assert "\x1b" not in said


def test_silence_is_explained():
    silent = [sys.executable, "-I", "-S", "-c", "import sys; sys.stdin.read()"]
    arguments = (silent, rules_to_check(None, None), 1, "0", 10, print)
    clock = trio.testing.MockClock(autojump_threshold=0)
    assert "no answer in 10 s" in trio.run(check_engine, *arguments, clock=clock).failure.problem


def test_a_command_that_cannot_start_and_impossible_rules_are_refused():
    assert 'Cannot start "node a.mjs"' in dos("check-engine", "node a.mjs", status=1).stderr
    assert "2, 3 or 4 seats" in dos("check-engine", "--seats", 5, "sh", status=1).stderr
