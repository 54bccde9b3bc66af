"""Following the tutorial, as a reader would."""

import re

from tests.support.system import ROOT

TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
# The long commands get flags that make them short. Of a flag that is given twice, the later counts.
_SHORTER = {
    "compare": " --seed 1",
    "review": " --games 16 --seed 1 --workers 1",
    "tune": " --samples 2 --deals 4 --margin 600 --target 1 --workers 1",
    "league": " --games 8 --target 1 --workers 1",
}
ANSWERS = "1\n" * 300  # For the round that the reader plays.


def follow(folder, invitation, output_of):
    """Writes its files in the folder, and gives its commands to `output_of`. Gives all output."""
    printed = ""
    for language, code in re.findall(r"```(sh|python|toml)\n(.*?)```", TUTORIAL, re.S):
        if language == "sh":
            for line in code.replace("INVITATION", invitation).splitlines():
                printed += output_of(line + _SHORTER.get(line.split()[1], ""))
        else:
            (folder / code.splitlines()[0].removeprefix("# ")).write_text(code)
    assert "Version 1 is now the entry of Owls" in printed
    assert re.search(r"worth \d\.\d\d, the best of \d", printed)
    assert re.search(r"(?m)^owl@attack=[\d.]+,high=[\d.]+ ", printed)
    assert "League" in printed
    return printed
