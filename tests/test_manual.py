"""The manual's links lead somewhere, and its commands, paths and methods exist."""

import inspect
import re

import pytest
from markdown_it import MarkdownIt

from dos_referee.rules.cards import DECKS
from dos_referee.rules.deal import Deal, secret_from_seed
from dos_sdk import Edition
from dos_sdk.client import Client
from dos_tournaments.cli import dos
from tests.support.system import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FORMATS = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield from (block, *(block.children or ()))


def anchors(page):
    """As GitHub makes them."""
    found = list(tokens(page))
    headings = [found[n + 1].content for n, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in filter(None, (t.attrGet("href") or t.attrGet("src") for t in tokens(page))):
        if not link.startswith("https://"):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


@each_page
def test_every_command_and_flag_exists(page):
    code = "\n".join(t.content for t in tokens(page) if t.type in ("fence", "code_inline"))
    for line in re.findall(r"(?m)^dos (?!python )([a-z][^#&|\n]*)", code):
        command, words = dos, line.split()
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands.get(words.pop(0))
            assert command, line
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= flags | {"--help"}, line


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_every_source_path_exists(page):
    code = (t.content for t in tokens(ROOT / page) if t.type == "code_inline")
    words = {word for each in code for word in each.split() if not word.startswith(".venv")}
    paths = {word for word in words if re.search(r"/|\w\.(py|js|html|proto|toml|txt)$", word)}
    tops = ROOT, ROOT / "tournaments/dos_tournaments"
    assert paths
    assert [path for path in paths if not any((top / path).exists() for top in tops)] == []


def test_the_client_is_listed_with_every_method_and_parameter():
    def written(name, method):
        _, *parameters = inspect.signature(method).parameters.values()
        bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
        return f"{name}{bare}".replace("'", '"')

    methods = {name: each for name, each in vars(Client).items() if not name.startswith("_")}
    section = FORMATS.partition("## The client")[2]
    listed = re.findall(r"(?m)^(\w+\(.*?\))(?: ->|$)", section)
    assert {*listed, "close()"} == {written(*each) for each in methods.items()}
    assert written("Client", Client.__init__) in section


@pytest.mark.parametrize("edition", Edition)
def test_the_derivation_of_deals_is_the_referees(edition):
    (code,) = re.findall(r"(?s)```python\n(from hashlib.*?)```", FORMATS)
    exec(code, page := {})
    secret = secret_from_seed("example")
    deal, cards = Deal.of(secret, 1), list(DECKS[edition])
    deck = page["shuffle"](deal.key, list(map(str, cards)), 1, 0)
    assert page["deal_key"](secret, 1) == deal.key
    assert page["seed"](deal.key, 0) == deal.seed(0)
    assert deck == list(map(str, deal.shuffle(cards, 1, 0)))
    if edition is Edition.FIRST:
        assert all(
            each in FORMATS for each in (deal.key.hex(), str(deal.seed(0)), " ".join(deck[:6]))
        )
