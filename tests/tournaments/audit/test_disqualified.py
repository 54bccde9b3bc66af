"""The audit files say no more of a disqualified team than the pages do."""

from pathlib import Path

from dos_tournaments.site.build import build_site
from dos_tournaments.store.models import Entry, Tournament
from dos_tournaments.store.tournaments import mark_changed
from tests.support.finals import FinalCup
from tests.support.ladder_batches import LadderCup
from tests.support.stored import write_audit
from tests.support.system import dos
from tests.support.traces import traces


def published(cup):
    return build_site(cup.folder.database, Path("site"), replays="1").parent


def check_gone_after_disqualifying(cup):
    signs = "zzcheat", *(each.bundle for each in cup.versions("zzcheat"))
    assert len(traces(published(cup), *signs)) == len(signs)
    cup.change_team("zzcheat", disqualified=True)
    assert not traces(published(cup), *signs)
    assert dos("verify", "site/tournament-1").stdout.startswith("Verified")


def test_in_a_final_and_its_late_entries(folder):
    cup = FinalCup(folder, "Hawks", "zzcheat", "Wrens", anchor="zzcheat")
    cup.play_what_is_due()
    for team in ("Hawks", "zzcheat"):
        cup.finish(cup.judge(team))
    check_gone_after_disqualifying(cup)


def test_on_a_ladder(folder):
    cup = LadderCup(folder, "a", "zzcheat", "c")
    for pair in [("a", "zzcheat"), ("a", "c")]:
        cup.play(*pair)
    check_gone_after_disqualifying(cup)


def test_a_late_entry_verifies_against_a_final_that_its_opponent_stays_out_of(folder):
    cup = FinalCup(folder, "Hawks", "Owls", "Wrens")
    (final,) = cup.play_what_is_due()
    cup.finish(cup.judge("Hawks"))
    with folder.database.write() as session:
        session.get_one(Entry, (final.id, 1)).disqualified = True
        mark_changed(session.get_one(Tournament, final.id))
    write_audit(folder.database, final.id, Path("audit"))
    assert "with the late entries" in dos("verify", "audit").stdout
