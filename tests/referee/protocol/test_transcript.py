import re

from tests.support.bots import folder_of, forfeits, play
from tests.support.system import ROOT

# Runs the page's bot, and copies both sides of the conversation to its log.
TAP = """
import runpy, sys

def heard(lines):
    for line in lines:
        sys.stderr.write(f"referee {line}")
        yield line

def said(line, flush):
    sys.stderr.write(f"bot {line}\\n")
    print(line, flush=flush)

sys.stdin = heard(sys.stdin)
runpy.run_path("first.py", {"print": said})
"""


def block(language):
    page = (ROOT / "docs/languages.md").read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


def pattern(message):
    """Within a message, an ellipsis stands for part of it. Alone, it stands for whole messages."""
    if message == "…":
        return r"(?:.+\n)+"
    return ".+?".join(map(re.escape, "".join(message.split()).split("…"))) + r"\n"


def test_the_transcript_is_what_the_pages_bot_hears_and_says(sandbox, bundle_store):
    manifest = 'run = ["python3", "tap.py"]\nencoding = "compact-json"'
    bot = folder_of({"first.py": block("python"), "tap.py": TAP, "bot.toml": manifest})
    result = play(sandbox, bundle_store, bot, "house:eager")
    assert not forfeits(result)

    real = result.seats[0].log.replace(" ", "")
    shown = re.split(r"\n(?=\S)", block("text").strip())
    for count, message in enumerate(shown, 1):
        assert re.match("".join(map(pattern, shown[:count])), real), message
    assert re.fullmatch("".join(map(pattern, shown)), real)
