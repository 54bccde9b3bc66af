"""What a roster's headings say about their columns."""

import re
import unicodedata
from enum import Enum

from dos_referee.text import folded


class Kind(Enum):
    """What a column holds. Each value matches a whole heading, in its `plain` form."""

    TEAM = (
        "(team|group|gruppen?|groupe|equipe|grupo|equipo|gruppo|gruppi|groep|groepen|grupa|grupy)"
        "(s|name)?"
    )
    FIRST_NAME = "(first|given|fore)name|vorname|prenom|voornaam|imie"
    LAST_NAME = "(last|family|sur)name|nachname|nomdefamille|apellidos?|cognome|achternaam|nazwisko"
    NAME = (
        "(full|your)?names?|nom|nombre|nome|naam"
        "|(student|participant|(team|group)?member|partner|teammate)s?(full)?(names?)?"
    )
    MAIL = "(student|your|member|partner)?e?mails?(add?resse?s?)?|adressedecourriel|courriel"
    IDENTIFIER = "(roster)?identifier"  # In GitHub Classroom: an address, an id or a name.
    GITHUB = "github(username|login)"
    LOGIN = "(sis)?login(id)?|username|anmeldename|netid"
    NUMBER = "(canvas|sis)?(user|student)?(id|number|idnumber|idnummer)|matrikelnummer"
    SECTION = "sections?"
    DIVISION = "divisions?"
    OTHER = ".*"


NAMES = (Kind.FIRST_NAME, Kind.NAME, Kind.LAST_NAME)  # In the order in which they are said.
# These tell people apart. The best is first.
KEYS = (Kind.MAIL, Kind.LOGIN, Kind.NUMBER, Kind.IDENTIFIER, Kind.GITHUB)
PERSONAL = NAMES + KEYS
SHORTEST_ID = 4  # A shorter number may only count the rows, and be another's in the next roster.
_BLACKBOARDS_SUFFIX = re.compile(r" \[[^\[]*\] ?\|\d+$")  # As in "Team [Total Pts: 0 Text] |81240".


def plain(heading: str) -> str:
    """The heading without its case, accents, spaces and punctuation."""
    words = _BLACKBOARDS_SUFFIX.sub("", heading[:200])
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFD", folded(words)))


def kind_of(heading: str) -> Kind:
    letters = plain(heading)
    return next(kind for kind in Kind if re.fullmatch(kind.value, letters))


def mentions_teams(heading: str) -> bool:
    """Whether the heading has a word for a team, as "Team" and "Lab group" do."""
    return kind_of(heading) is Kind.TEAM or bool(re.search("team|group", plain(heading)))


def may_be_of_teams(heading: str) -> bool:
    """Whether the heading is like "Team" or "Lab group", and not "Team size" or "group_id"."""
    return bool(re.search(f"{Kind.TEAM.value}$", plain(heading)))


def may_list_groups(heading: str) -> bool:
    """Whether Moodle would put all of a student's groups in one cell under this heading."""
    return bool(re.fullmatch("groups|gruppen|groupes|grupos|gruppi|groepen|grupy", plain(heading)))


def may_list_people(heading: str) -> bool:
    """Whether the heading is a plural such as "Members"."""
    return kind_of(heading) is Kind.NAME and plain(heading).endswith("s")


def numbered(heading: str) -> tuple[str, str]:
    """Splits a form's heading "Member 2 (full name)" into "2" and "Member (full name)"."""
    if plain(heading).startswith(("partner", "teammate")) and kind_of(heading) in PERSONAL:
        return "partner", heading
    if parts := re.fullmatch(r"(\D+)(\d{1,2})(\D*)", heading):
        rest = " ".join(f"{parts[1].rstrip('#_ ')}{parts[3]}".split())
        if kind_of(rest) in PERSONAL:
            return parts[2], rest
    return "", heading


def is_mail_address(text: str) -> bool:
    return bool(re.search(r"\w@\w[\w-]*\.\w", text))


def is_one_mail_address(text: str) -> bool:
    """Whether the text is an address and nothing else."""
    return " " not in text and is_mail_address(text)
