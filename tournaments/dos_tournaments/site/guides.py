"""What a team needs to begin: the manual's pages for authors, and the program."""

from collections.abc import Iterator
from functools import cache, partial

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin

from dos_tournaments.site.addresses import GUIDES
from dos_tournaments.site.portable_wheel import MANUAL, WHEEL, source_files, wheel
from dos_tournaments.site.rendering import render
from dos_tournaments.site.writer import File, Folder, digest

# Each page's name in docs/, and on the site's list of them.
FOR_AUTHORS = {
    "tutorial": "Tutorial",
    "competing": "Competing",
    "improving": "Improving a bot",
    "league": "Your own league",
    "sdk": "SDK reference",
    "rules": "Every rule",
    "serious-bots": "Larger bots",
    "protocol": "Other languages",
    "engines": "Engines",
    "learning": "Learning",
}


def guides() -> Folder:
    def files() -> Iterator[File]:
        yield File(WHEEL, _stamp(), wheel)
        for name in FOR_AUTHORS:
            yield File(f"{name}.html", _stamp(), partial(manual_page, name))

    return Folder(GUIDES, _stamp(), files)


@cache
def _stamp() -> str:
    """A stamp that changes with the source, even within one version."""
    return digest([(name, path.stat().st_mtime_ns) for name, path in source_files().items()])


def manual_page(name: str) -> str:
    markdown = MarkdownIt("js-default").use(anchors_plugin, max_level=4)  # It allows no HTML.
    _, title, _, *body = markdown.parse((MANUAL / f"{name}.md").read_text(encoding="utf-8"))
    for block in body:
        if block.type in ("table_open", "fence"):
            block.attrSet("tabindex", "0")  # So that a keyboard can scroll a wide one.
        block.children = block.children and _with_links_of_the_site(block.children)
    return render(
        f"{name}.html",
        "manual.html",
        name=name,
        pages=FOR_AUTHORS,
        title=title.content,
        body=Markup(markdown.renderer.render(body, markdown.options, {})),
    ).text


def _with_links_of_the_site(tokens: list[Token]) -> list[Token]:
    """A link to something that the site lacks becomes its text."""
    lacking = False
    for token in tokens:
        if token.type == "link_open":
            address = str(token.attrGet("href"))
            file, mark, heading = address.partition("#")
            if (page := file.removesuffix(".md")) in FOR_AUTHORS:
                token.attrSet("href", f"{page}.html{mark}{heading}")
            else:
                lacking = token.hidden = bool(file) and not address.startswith("https://")
        elif token.type == "link_close":
            token.hidden, lacking = lacking, False
    return [token for token in tokens if token.type != "image"]
