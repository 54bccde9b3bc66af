"""Write a bot for DOS Arena. docs/sdk.md describes every name here.

A bot imports this at each start, so it loads neither grpc nor trio. The client, which needs
grpc, is `dos_sdk.client`.
"""

from dos_referee.rules.cards import Card, CardKind, Colour, Top
from dos_referee.rules.events import (
    Demanded,
    DrawCause,
    Drew,
    Event,
    Forfeited,
    GameEnded,
    Moved,
    Received,
    Reshuffled,
    Reversed,
    RoundEnded,
    RoundStarted,
    Skipped,
    TurnedUp,
    TurnStarted,
)
from dos_referee.rules.moves import Move, MoveKind, Pile
from dos_referee.rules.round import IllegalMove
from dos_referee.rules.settings import Edition, Rules
from dos_referee.rules.view import Phase, View
from dos_sdk.bot import Bot

__all__ = [
    "Bot",
    "Card",
    "CardKind",
    "Colour",
    "Demanded",
    "DrawCause",
    "Drew",
    "Edition",
    "Event",
    "Forfeited",
    "GameEnded",
    "IllegalMove",
    "Move",
    "MoveKind",
    "Moved",
    "Phase",
    "Pile",
    "Received",
    "Reshuffled",
    "Reversed",
    "RoundEnded",
    "RoundStarted",
    "Rules",
    "Skipped",
    "Top",
    "TurnStarted",
    "TurnedUp",
    "View",
]
