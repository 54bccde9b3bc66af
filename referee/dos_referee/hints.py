"""The cure for a failure that authors often meet, told from the command and what it printed.

A hint becomes part of a forfeit's reason, which is published. So each is a fixed text, and none
quotes the bot. The bot's own words stay in its log, which only its owner reads.
"""

import os
import re
import signal
import sys
from collections.abc import Sequence
from pathlib import PurePath

from dos_referee.exit_statuses import DLL_TROUBLE
from dos_referee.limits import Limits

_STATIC_BINARY = (
    "build a static Linux binary at home, and send it with a bot.toml that has "
    'run = ["./bot"] and no `build`.'
)
_NO_TOOLCHAIN = (
    f"At home, install your language's tools. If the server lacks them, {_STATIC_BINARY}"
    if sys.platform == "linux"
    else "Install your language's tools, and open a new terminal, whose PATH then has them."
)
_OFFLINE = "A build has no network, so send the libraries with the bot."

# What a tool prints when it cannot download, with or without its offline switch, and the cure.
_VENDORING = {
    r"spurious network error|download of config\.json failed|offline mode \(--offline\)"
    r"|--offline was specified|offline mode \(via": (
        "Run `cargo vendor` at home, and save the settings that it prints as .cargo/config.toml."
    ),
    r"npm (ERR!|error) code (EAI_AGAIN|ENOTFOUND|ENOTCACHED|ENETUNREACH)": (
        "Run `npm install` at home, send node_modules too, and take the install out of `build`."
    ),
    r"Could not transfer (artifact|metadata)|in offline mode and the artifact"
    r"|Failed to read artifact descriptor": (
        "Run `mvn -Dmaven.repo.local=libraries package` at home, and give `build` the same "
        "option and `-o`. Or send a runnable jar."
    ),
    r"module lookup disabled|: dial tcp": (
        "Run `go mod vendor` at home, and send the folder vendor too."
    ),
    r"No matching distribution found": (
        "Run `dos python -m pip install --target . NAME` in the bot's folder at home, and take "
        "pip out of `build`. For a package with compiled code, ask the host to add it."
    ),
    r"Could not resolve host|unable to resolve host|Temporary failure in name resolution"
    r"|Network is unreachable|UnknownHostException|EAI_AGAIN": (
        "Download them into its folder at home, and have the build use those copies."
    ),
}
_NO_PROGRAM = (
    r"(?m): (command )?not found$|^make\S*: [^\s:]+: No such file or directory$"
    r"|No CMAKE_\w+_COMPILER could be found|linker `\S+` not found"
)
# TypeScript, esbuild and others keep their program in a package for each system.
_NO_LINUX_PACKAGE = (
    r"(Unable to resolve|Cannot find module|The package) \W?@[\w.-]+/[\w.-]*linux-(x64|arm64)"
    r"|You installed esbuild for another platform"
)
_NPM_FOR_LINUX = (
    "Its node_modules lacks a program for Linux, as it was installed on another system. Compile "
    "at home, and send the JavaScript with no `build`. Or, in a copy of the folder, delete "
    "node_modules, run `npm install --os=linux --cpu={} --libc=glibc`, and submit that copy."
).format("arm64" if sys.platform == "linux" and os.uname().machine == "aarch64" else "x64")
_WRONG_SYSTEM = r"error while loading shared libraries|version `\w+_[\d.]+' not found|Exec format"

_NODE = 'such as run = ["node", "bot.js"]'
_JAR = 'such as run = ["java", "-jar", "bot.jar"]'
_BINARY = 'such as run = ["./bot"]'
# Tools that start the real program as a second process, and what to run in their place.
_STARTERS = {
    **dict.fromkeys(("npm", "npx", "yarn", "pnpm", "tsx"), _NODE),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew"), _JAR),
    **dict.fromkeys(("cargo", "go", "make"), _BINARY),
}


def for_build(status: int, printed: str) -> str:
    """The cure for a failed build, or empty if none is known."""
    for sign, cure in _VENDORING.items():
        if re.search(sign, printed):
            return f"{_OFFLINE} {cure}"
    if re.search(_NO_LINUX_PACKAGE, printed):
        return _NPM_FOR_LINUX
    if status == 127 or re.search(_NO_PROGRAM, printed):
        return f"A program that it needs is missing. {_NO_TOOLCHAIN}"
    return ""


def for_command(command: Sequence[str]) -> str:
    """The cure for a bot that never got ready. Empty unless its `run` command is to blame."""
    example = _STARTERS.get(PurePath(command[0]).stem)
    if not example:
        return ""
    return (
        "Its `run` command is a tool that starts the program as a second process, and a bot is "
        f"only one. Do any compiling in `build`, and name the program itself, {example}."
    )


def for_exit(status: int, last_words: bytes) -> str:
    """The cure for a bot whose process ended, or empty if none is known."""
    if re.search(_WRONG_SYSTEM, last_words.decode(errors="replace")):
        return f"It was compiled for another system. Send its source, or {_STATIC_BINARY}"
    if sys.platform == "linux" and status == -signal.SIGSYS:
        return "The sandbox ends a bot in this way if it sends SIGKILL, or exits with status 137."
    if re.search(_NO_LINUX_PACKAGE, last_words.decode(errors="replace")):
        return _NPM_FOR_LINUX
    if status in DLL_TROUBLE:
        return "Link it statically, as with `g++ -static`, or put the compiler's bin first on PATH."
    if status == 127:
        return f"Check the name in `run`. {_NO_TOOLCHAIN}"
    return for_error(last_words)


def for_error(last_words: bytes) -> str:
    """The cure for a bot that failed with an error of its own, or empty if none is known."""
    if re.search(rb"Read-only file system|EROFS|ReadOnlyFilesystem", last_words):
        return (
            "It tried to write a file, and its folder is read-only. Print to standard error, "
            "which becomes its log, or write under /tmp."
        )
    return ""


def for_slow_first_decision(limits: Limits) -> str:
    return (
        "That was at its first decision of a game. Loading at import has "
        f"{limits.startup_ms / 1000:g} s, so move slow work there from `__init__` or `choose`. "
        "In another language, do it before you answer the hello."
    )
