"""The manual's links lead somewhere, and its commands exist."""

import re

import pytest
from markdown_it import MarkdownIt

from dos_tournaments.cli import dos
from tests.support.system import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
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
