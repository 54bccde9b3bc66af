"""What a team needs, with no clone: the program, the manual, and the source that it links to."""

import re
from collections.abc import Iterator
from functools import partial

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin

from dos_tournaments.site.addresses import GUIDES
from dos_tournaments.site.portable_wheel import MANUAL, source_files, version, wheel, wheel_name
from dos_tournaments.site.rendering import render
from dos_tournaments.site.writer import File, Folder

# The pages that the site lists: each one's name in docs/, and on that list.
FOR_AUTHORS = {
    "tutorial": "Tutorial",
    "competing": "Competing",
    "improving": "Improving a bot",
    "sdk": "SDK reference",
    "rules": "Every rule",
    "languages": "Other languages",
    "learning": "Learning",
}


# As in ../sdk/dos_sdk/house/search.py. The group is the file's name in the wheel.
_SOURCE_LINK = r"\.\./\w+/(dos_\w+/[\w./]+)"


def guides() -> Folder:
    def files() -> Iterator[File]:
        yield File(wheel_name(), version(), wheel)
        pages, sources = _reachable()
        for name in pages:
            yield File(f"{name}.html", version(), partial(manual_page, name))
        for name in sorted(sources):
            yield File(_page_of_source(name), version(), partial(_source_page, name))

    return Folder(GUIDES, version(), files)


def _reachable() -> tuple[list[str], set[str]]:
    """The authors' pages with all that their links lead to: other pages, and source files."""
    pages, sources = list(FOR_AUTHORS), set()
    for page in pages:  # It grows meanwhile.
        text = (MANUAL / f"{page}.md").read_text(encoding="utf-8")
        pages += sorted(set(re.findall(r"\]\(([\w-]+)\.md", text)).difference(pages))
        sources.update(re.findall(rf"\]\({_SOURCE_LINK}\)", text))
    return pages, sources


def manual_page(name: str) -> str:
    markdown = MarkdownIt("js-default").use(anchors_plugin, max_level=4)  # It allows no HTML.
    _, title, _, *body = markdown.parse((MANUAL / f"{name}.md").read_text(encoding="utf-8"))
    for block in body:
        if block.type in ("table_open", "fence"):
            block.attrSet("tabindex", "0")  # So that a keyboard can scroll a wide one.
        block.children = block.children and [n for n in block.children if n.type != "image"]
        for token in block.children or ():
            if token.type == "link_open":
                token.attrSet("href", _on_the_site(str(token.attrGet("href"))))
    return _page(name, title.content, Markup(markdown.renderer.render(body, markdown.options, {})))


def _source_page(name: str) -> str:
    text = source_files()[name].read_text(encoding="utf-8")
    return _page("", name, Markup('<pre><code tabindex="0">{}</code></pre>').format(text))


def _page(name: str, title: str, body: Markup) -> str:
    return render(
        "guide.html", "manual.html", name=name, pages=FOR_AUTHORS, title=title, body=body
    ).text


def _page_of_source(name: str) -> str:
    return f"{re.sub('[^a-z]+', '-', name.lower())}.html"


def _on_the_site(address: str) -> str:
    if source := re.fullmatch(_SOURCE_LINK, address):
        return _page_of_source(source[1])
    return re.sub(r"^([\w-]+)\.md", r"\1.html", address)
