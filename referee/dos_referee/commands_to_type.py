"""Commands that a message suggests, written so that they can be pasted into the user's shell."""

import re
import shlex
import sys
from collections.abc import Iterable

# A comma makes a list in PowerShell, and an @ at the start a variable.
_PLAIN = re.compile(r"(?!@)[\w@=:./+-]+")
_PLAIN_ON_WINDOWS = re.compile(r"(?!@)[\w@=:./+\\~-]+")
_SPECIAL_IN_QUOTES = re.compile('["$`\\\\!\u201c-\u201e]')
_SPECIAL_IN_POWERSHELL = re.compile("[$`\u201c-\u201e]")


def quoted(word: object) -> str:
    """One argument. Double quotes work in every shell, so a server's hints suit any client."""
    text = str(word)
    if sys.platform == "win32":
        if _PLAIN_ON_WINDOWS.fullmatch(text):
            return text
        # cmd.exe keeps these backticks, but it too runs nothing that is between the quotes.
        return '"{}"'.format(_SPECIAL_IN_POWERSHELL.sub(r"`\g<0>", text).replace('"', '""'))
    if _PLAIN.fullmatch(text):
        return text
    return shlex.quote(text) if _SPECIAL_IN_QUOTES.search(text) else f'"{text}"'


def command_line(words: Iterable[object]) -> str:
    return " ".join(map(quoted, words))


def with_input(words: Iterable[object], file: object) -> str:
    """The command, reading this file. PowerShell has no `<`, so on Windows cmd.exe is named."""
    program, *arguments = map(str, words)
    if sys.platform != "win32":
        return f"{command_line([program, *arguments])} < {quoted(file)}"
    program = program.replace("/", "\\")  # cmd.exe takes a slash for the start of an option.
    command = f"{command_line([program, *arguments])} < {quoted(file)}"
    # No way of nesting quotes suits both shells.
    return f"{command} & rem in the Command Prompt" if '"' in command else f'cmd /c "{command}"'


def installing(*packages: str) -> str:
    """The command that adds packages to the Python of `dos`, however that was installed."""
    return command_line(["dos", "python", "-m", "pip", "install", *packages])
