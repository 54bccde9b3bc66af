"""A program that follows the last release's manual keeps working, or is told how to upgrade."""

import re

import pytest

from tests.promises.surface import has, offered, promised, short, shown, word_in
from tests.support.system import ROOT


def broken(then, now, changelog):
    """What has gone, though no upgrade step of the coming release names it."""
    coming = re.search(r"(?ms)^## Unreleased$.*?(?=^## |\Z)", changelog)
    steps = (coming[0] if coming else "").partition("### What you must do")[2].split("\n- ")
    faults = []
    for name, parts in then.items():
        its_steps = [step for step in steps if has(step, short(name))]
        if name not in now:
            faults += [] if its_steps else [name]
            continue
        gone = [part for part in parts if part not in now[name]]
        unexplained = [part for part in gone if not has(" ".join(its_steps), word_in(part))]
        faults += [f"{name} {part}" for part in unexplained]
    return faults


def test_what_the_manual_showed_is_still_there_or_has_an_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert broken(promised(), offered(), changelog) == []


STEP = "### What you must do\n\n- Leave out `--fast` in `dos go`.\n- `dos_sdk.old` is gone.\n"


@pytest.mark.parametrize(
    ("changelog", "faults"),
    [
        (f"## Unreleased\n\n{STEP}", ["dos stop --fast"]),
        (
            f"## Unreleased\n\n## 0.2.0\n\n{STEP}",
            ["dos go --fast", "dos stop --fast", "dos_sdk.old"],
        ),
    ],
    ids=["a step of the coming release", "a step of an earlier one"],
)
def test_only_its_own_upgrade_step_lets_a_promise_go(changelog, faults):
    then = {"dos go": ["--fast", "--json"], "dos stop": ["--fast"], "dos_sdk.old": []}
    assert broken(then, {"dos go": ["--json", "--new"], "dos stop": []}, changelog) == faults


def test_only_what_the_manual_shows_would_be_promised():
    documented, everything = shown(), offered()
    assert {"argument1", "--anchor="} <= set(documented["dos rate"])
    assert "0:bot" in documented["dos_sdk.client.Client.submit"]
    assert sum(map(len, documented.values())) < sum(map(len, everything.values()))
