""".dosignore, in which an author names files to leave out. It has the syntax of .gitignore."""

import re
import sys
import unicodedata
from typing import Final

from pathspec import GitIgnoreSpec

from dos_referee.bundles.listing import IGNORE_FILE, MAX_DEPTH, MAX_LISTED, too_many_to_list
from dos_referee.errors import UserError
from dos_referee.text import decode

# With Python's own `re`, a pattern with many stars could keep a server busy for hours. Only Linux
# runs strangers' bots, and RE2 lacks wheels for some Macs.
if sys.platform == "linux":
    from re2 import error as _PatternError  # type: ignore[import-untyped]

    _BACKEND: Final = "re2"
else:
    _PatternError = re.error
    _BACKEND: Final = "simple"

MAX_IGNORE_SIZE = 32 * 1024


class IgnoreRules:
    def __init__(self, content: bytes) -> None:
        if len(content) > MAX_IGNORE_SIZE:
            raise UserError(f"{IGNORE_FILE} is larger than {MAX_IGNORE_SIZE:,} bytes. Shorten it.")
        text = unicodedata.normalize("NFC", decode(content))
        # For git, `a/**` does not match the folder `a` itself. For pathspec it does.
        lines = [re.sub(r"/\*\*\s*$", "/**/*", line) for line in text.split("\n")]
        for number, line in enumerate(lines, 1):
            if re.search(r"\\(\w|$)", line) and not line.startswith("#"):
                raise UserError(
                    f"Line {number} of {IGNORE_FILE} has a backslash. Write / after a folder's "
                    "name, also on Windows."
                )
        self._for_files = _compile(lines)
        self._for_folders = _compile([re.sub(r"/\s*$", "", line) for line in lines])
        self._folders: dict[str, bool] = {}

    def leaves_out(self, path: str) -> bool:
        """Whether the file is left out. As in git, all in a folder that is left out stays out."""
        folders = path.split("/", MAX_DEPTH)[:-1]
        return any(
            self.leaves_out_folder("/".join(folders[: depth + 1])) for depth in range(len(folders))
        ) or self._for_files.match_file(_encodable(path))

    def leaves_out_folder(self, path: str) -> bool:
        if path not in self._folders:
            if len(self._folders) > MAX_LISTED:
                raise too_many_to_list()
            self._folders[path] = self._for_folders.match_file(_encodable(path))
        return self._folders[path]


def _compile(lines: list[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(lines, backend=_BACKEND)
    except (ValueError, re.error, _PatternError) as error:
        raise UserError(
            f"{IGNORE_FILE} has a pattern that cannot be used: {error!s:.100}. "
            "Write it as you would in .gitignore."
        ) from None


def _encodable(path: str) -> str:
    """The path as valid UTF-8. A file's name need not be, but RE2 takes nothing else."""
    return path.encode(errors="replace").decode()
