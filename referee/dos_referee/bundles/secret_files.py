"""Keeping an author's secrets out of a bundle: keys, tokens and invitations."""

import re
from dataclasses import dataclass
from pathlib import Path

from dos_referee.bundles.earlier_builds import SOURCE_SUFFIXES
from dos_referee.bundles.listing import in_libraries
from dos_referee.bundles.manifest import MANIFEST, SCRIPT, find_script
from dos_referee.bundles.neighbours import neighbours_of
from dos_referee.errors import UserError
from dos_referee.limits import MIB

# What .gitignore names is no guide, since it names trained weights too.
_SECRET_PATH = re.compile(
    r"""(^|/)(
        \.(ssh|aws|azure|gnupg|kube|docker)/.*
      | [^/]*\.env | \.env\.(?!example$|sample$|template$)[^/]* | \.envrc
      | [._]netrc | \.pgpass | \.pypirc | \.git-credentials | \.\w+_history
      | (credentials|kaggle|secrets?)\.(json|toml|ya?ml|txt) | [^/]*\.(p12|pfx|jks|keystore)
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_SECRET_TEXT = {
    "an invitation": rb"dos(\+tls)?://[0-9a-f]{32}@",
    "a private key": rb"PRIVATE KEY( BLOCK)?-----(\\n|[\s\w:,-]){0,200}?[A-Za-z0-9+/]{40}"
    rb"|PuTTY-User-Key-File-\d: ",
    "an access token": rb"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}|glpat-[\w-]{20}"
    rb"|hf_[A-Za-z]{34}\b|sk-(ant|proj)-[\w-]{40}|_authToken *= *[\w-]{20}",
}
_LARGEST_TEXT = 4 * MIB  # A notebook can be so large.
_CODE = {*SOURCE_SUFFIXES, ".cs", ".js", ".cjs", ".mjs"}


@dataclass(frozen=True)
class Secrets:
    withheld: tuple[str, ...] = ()  # Paths that are not in the bundle.
    # For each file that has a secret but that the bot needs: why it must not be sent.
    refusals: tuple[str, ...] = ()


def remove_secrets(folder: Path) -> Secrets:
    """Removes the files that hold secrets from a copy of a bot's files."""
    withheld, holding = [], {}
    paths = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    for path in sorted(map(Path, paths - in_libraries(paths))):  # A library's test keys are public.
        if _SECRET_PATH.search(path.as_posix()):
            withheld.append(path)
        elif secret := _secret_in(folder / path):
            holding[path] = secret
    needed = _needed(folder, list(holding)) if holding else []
    withheld += [path for path in holding if path not in needed]
    for path in withheld:
        (folder / path).unlink()
    return Secrets(
        tuple(sorted(path.as_posix() for path in withheld)),
        tuple(
            f"{path.as_posix()!r} has {holding[path]}, which the host would get. Move that to a "
            "file of its own, such as .env, which stays at home."
            for path in needed
        ),
    )


def _secret_in(file: Path) -> str:
    """Describes the file's secret, such as "an invitation in line 3". Empty if it has none."""
    if file.stat().st_size > _LARGEST_TEXT:
        return ""
    content = file.read_bytes().replace(b"\0", b"")  # PowerShell's > writes UTF-16.
    for kind, sign in _SECRET_TEXT.items():
        if secret := re.search(sign, content):
            line = content.count(b"\n", 0, secret.start()) + 1
            return f"{kind} in line {line}"
    return ""


def _needed(folder: Path, paths: list[Path]) -> list[Path]:
    """The paths without which the bot might fail, or play worse in silence."""
    try:
        script = folder / find_script(folder)
    except UserError:  # It is in another language.
        return [path for path in paths if path.suffix in _CODE or path.name == MANIFEST]
    used = {script, folder / SCRIPT, folder / MANIFEST, *neighbours_of(script)}
    return [
        path
        for path in paths
        if folder / path in used
        or (path.suffix == ".py" and not used.isdisjoint((folder / path).parents))
    ]
