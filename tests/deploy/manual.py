"""The manual's own commands."""

import re

from tests.support.system import ROOT


def scripts_under(heading):
    """The blocks of commands in one section of the page on running a server."""
    page = (ROOT / "docs/operating.md").read_text()
    section = page.partition(f"\n## {heading}\n")[2].partition("\n##")[0]
    return re.findall(r"(?s)```sh\n(.*?)```", section)
