import base64
import json
import shutil
import time
from pathlib import Path

import pytest

from dos_referee.errors import UserError
from dos_referee.records.export_lines import read_export
from dos_referee.records.record import pack_moves, unpack_moves
from dos_referee.rules.deal import commitment
from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit import files as audit_files
from dos_tournaments.audit.manifest import Manifest
from dos_tournaments.audit.verify_ladder import LadderAudit
from dos_tournaments.folder import DataFolder, open_folder
from dos_tournaments.hosting import erasing
from dos_tournaments.play.expiry import expire
from dos_tournaments.whole_files import write_export
from tests.support.hosting import DAY
from tests.support.ladder_batches import LadderCup
from tests.support.stored import write_audit
from tests.support.system import dos, ignore


def audit_of(folder):
    return LadderAudit(Manifest(Path(folder, MANIFEST)))


def problems(folder, *promised):
    return list(audit_of(folder).problems(promised, ignore))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    """Batch 1 has expired, 4 was abandoned, and 5 is in play. 2, 3 and 6 have six games each."""
    home = tmp_path_factory.mktemp("ladder")
    with open_folder(home / "data", playing=True) as folder:
        cup = LadderCup(folder, *"abc", "quitter", seats=3)
        batches = [cup.play(*"abc")]
        list(expire(cup.database, time.time() + 9 * DAY))
        cup.enter("a", "# better")
        batches += [cup.play(*"cba"), cup.play("a", "quitter", "b")]
        batches += [cup.abandon(cup.begin(*"abc")), cup.begin(*"abc"), cup.play(*"bca")]
        write_audit(cup.database, 1, home / "audit")
    return home, dict(enumerate((batch.secret for batch in batches), 1))


def test_a_running_ladder_verifies_and_says_what_is_taken_on_trust(published):
    home, secrets = published
    seen = ["--hash", commitment(secrets[2])]
    said = dos("verify", "--ladder", "--data", home / "data", *seen).stdout.splitlines()
    assert said[0].startswith("Verified: 18 games")
    assert said[1].endswith("on trust from tallies: 6.")
    assert said[2].endswith("abandoned, and do not count: 1.")
    assert said[-1] == commitment(secrets[5])


def test_only_the_secrets_of_ended_batches_are_published(published):
    home, secrets = published
    text = str([list(read_export(file)) for file in (home / "audit").glob("*.json*")])
    assert [number for number, secret in secrets.items() if secret.hex() in text] == [2, 3, 6]


@pytest.mark.parametrize(
    ("batch", "named"), [(1, "may have expired"), (4, "was abandoned"), (5, "still in play")]
)
def test_a_hash_whose_secret_is_not_open_is_not_verified(published, batch, named):
    home, secrets = published
    (problem,) = problems(home / "audit", commitment(secrets[batch]))
    assert named in problem


def altered(published, part, alter):
    folder = shutil.copytree(published[0] / "audit", Path("altered"))
    (file,) = folder.glob(f"{part}*")
    lines = [line for _, line in read_export(file)]
    alter(lines[0] if part == "tournament" else lines)
    write_export(map(json.dumps, lines), file)
    return folder


def change_a_decision(batches):
    game = batches[0]["games"][1]
    first, *rest = unpack_moves(base64.b64decode(game["moves"]))
    game["moves"] = base64.b64encode(pack_moves([first + 50, *rest])).decode()


def hide_as_abandoned(batches):
    batches[0]["abandoned"] = True


def move_the_wins(tally):
    wins = tally["wins"]
    most = wins.index(max(wins))
    wins[most] -= 1
    wins[most - 1] += 1


@pytest.mark.parametrize(
    ("part", "alter", "named"),
    [
        ("batches", lambda b: b[0].update(secret="ab" * 32), "The secret of batch 2 does not"),
        (
            "batches",
            lambda b: b[0].update(secret="ab" * 32, commitment=commitment(b"\xab" * 32)),
            "Game 7: ",
        ),
        (
            "batches",
            lambda b: b[1].update(secret=b[0]["secret"], commitment=b[0]["commitment"]),
            "Batch 3 has the secret of an earlier",
        ),
        ("batches", change_a_decision, "Game 8: step"),
        ("batches", lambda b: b[0]["games"][1].update(winner=None), "Game 8: its winner"),
        ("batches", lambda b: b[0]["games"][2]["bots"].reverse(), "Game 9: its bots are"),
        ("batches", lambda b: b[0]["games"][2].update(id="1"), "Game 9: game 1 is in its place"),
        ("batches", lambda b: b[0]["games"].pop(), "Batch 2 does not play each of its deals"),
        ("batches", lambda b: b[2].update(first_deal=1), "Batch 4 skips or repeats"),
        ("batches", lambda b: b.pop(1), "Batch 3 is missing"),
        ("batches", lambda b: b.pop(2), "Batch 4 is missing"),
        ("batches", lambda b: b.append(b[0]), "Batch 2 is there twice"),
        ("batches", lambda b: b[0].pop("games"), "Line 1 of batches-00000001.jsonl.gz is not"),
        ("batches", hide_as_abandoned, "Batch 2 was abandoned, but it has a tally"),
        ("tallies", lambda t: move_the_wins(t[1]), "The tally of batch 2 has `wins`"),
        ("tallies", lambda t: t[2].update(forfeits=[0] * 3), "batch 3 has `forfeits`"),
        ("tallies", lambda t: t[1].update(lineup=[0, 1, 2]), "batch 2 has `lineup`"),
        ("tallies", lambda t: t[1].update(win_products=[[0] * 3] * 3), "has `win_products`"),
        ("tallies", lambda t: t.pop(1), "Batch 2 has no tally"),
        ("tallies", lambda t: t.insert(0, t[0]), "batch 1 is impossible, or is there twice"),
        ("tallies", lambda t: t[0].update(wins=[6, 6, 6]), "batch 1 is impossible"),
        ("tallies", lambda t: t[0].update(lineup=[0, 1, 99]), "batch 1 is impossible"),
        ("tallies", lambda t: move_the_wins(t[0]), "but the games give"),
        ("tallies", lambda t: t.pop(0), "The ladder claims 24 games, but has 18"),
        ("entries", lambda e: e[1].update(version=7), "b.version is given as 1"),
        ("tournament", lambda m: m["standings"][0].update(elo=1.0), ".elo is given as 1.0"),
        ("tournament", lambda m: m["standings"].reverse(), "The standings list"),
        ("tournament", lambda m: m["standings"][0].update(entry=99), "entry that is unknown"),
        ("tournament", lambda m: m.update(disqualified=[0]), "The ladder claims 24 games"),
        ("tournament", lambda m: m.update(in_play=[]), "Batch 5 is missing"),
    ],
)
def test_tampering_is_caught_and_named(published, part, alter, named):
    assert named in problems(altered(published, part, alter))[0]


@pytest.mark.parametrize(
    ("part", "alter", "named"),
    [
        ("entries", list.pop, "lacks some of the ladder's entries"),
        ("tallies", lambda t: t[0].update(wins=[1]), "not a list of tallies"),
        ("tournament", lambda m: m.update(last_batch=10**12), "do not fit together"),
    ],
)
def test_malformed_files_are_refused(published, part, alter, named):
    with pytest.raises(UserError, match=named):
        audit_of(altered(published, part, alter))


def test_it_verifies_after_every_kind_of_change(database, tmp_path, monkeypatch):
    for size in ("_BATCHES_A_FILE", "_TALLIES_A_FILE", "_ENTRIES_A_FILE"):
        monkeypatch.setattr(audit_files, size, 2)
    cup = LadderCup(DataFolder(tmp_path, database), *"abcd")

    def counts():
        shutil.rmtree("audit", ignore_errors=True)
        write_audit(database, cup.ladder().id, Path("audit"))
        assert not problems("audit")
        audit = audit_of("audit")
        return audit.games, audit.uncounted_games, audit.expired_games, audit.abandoned_batches

    assert counts() == (0, 0, 0, 0)
    late = cup.begin(*"ab")
    for pair in ("bc", "cd", "da", "ac"):
        cup.play(*pair)
    assert counts() == (16, 0, 0, 0)
    earlier = Path("audit", MANIFEST).read_bytes()
    cup.end(late)
    cup.play(*"bd")
    cup.begin(*"ab")
    assert counts() == (24, 0, 0, 0)
    Path("audit", MANIFEST).write_bytes(earlier)  # As if the rest were fetched a little later.
    assert (problems("audit"), audit_of("audit").games) == ([], 16)

    cup.set(anchor="c")
    cup.rename("c", "Sea")
    cup.change_team("a", disqualified=True)
    assert counts() == (24, 12, 0, 1)
    assert Manifest(Path("audit", MANIFEST)).standings.anchor == "Sea"
    cup.call(erasing.erase_team, "d")
    assert counts() == (24, 12, 0, 1)
    list(expire(database, time.time() + 9 * DAY))
    assert counts() == (0, 0, 12, 1)
    cup.play("b", "Sea")
    cup.set(ladder=False)
    assert counts() == (4, 0, 12, 1)
