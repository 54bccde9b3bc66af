"""A game in plain sentences. The site's narration.js says the same, and a test compares them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from dos_referee.records.record import Forfeit
from dos_referee.records.replay import Replay
from dos_referee.rules import events as ev
from dos_referee.rules.cards import Card, CardKind, Top, points_in
from dos_referee.rules.moves import DRAW, Move, MoveKind, Pile
from dos_referee.rules.settings import HOUSE_RULE_WORDS, Edition, Rules
from dos_referee.rules.view import Phase

# A sentence keeps its cards apart from its words, so that each medium can colour them.
Words = list[str | Card | Top]

_FACES = {
    CardKind.WILD_NUMBER: "#",
    CardKind.DRAW_TWO: "Draw Two",
    CardKind.SKIP: "Skip",
    CardKind.REVERSE: "Reverse",
    CardKind.WILD_DOS: "Wild DOS",
    CardKind.WILD_PLAY_TWO: "Wild Play Two",
}
_COUNTS = {1: "one", 2: "two", 3: "three", 4: "four"}
_PASSES = {
    None: " passes.",
    Phase.TURN: " plays no more.",
    Phase.CALL: ' has two cards and fails to call "DOS".',
    Phase.CATCH: " lets the missed call go.",
}
_AFTER_A_FORFEIT = (
    "The game goes on. A seat that has forfeited cannot win, "
    "and the referee makes the first legal move for it."
)


def card_name(card: Card | Top) -> str:
    if isinstance(card, Top):
        given = "" if card.card.colour else f" as {card.colour.name.lower()}"
        return card_name(card.card) + given
    face = _FACES.get(card.kind, str(card.number))
    return f"{card.colour.name.lower()} {face}" if card.colour else face


def house_rule_in_words(name: str) -> str:
    return f"House rule: {HOUSE_RULE_WORDS[name]}."


def rules_in_words(rules: Rules) -> str:
    """The rules in whole sentences, with one for each house rule."""
    without_house_rules = str(replace(rules, options=())).capitalize()
    return " ".join([f"{without_house_rules}.", *map(house_rule_in_words, rules.options)])


def plain(words: Words, write: Callable[[Card | Top], str] = card_name) -> str:
    return "".join(word if isinstance(word, str) else write(word) for word in words)


def listed(cards: Sequence[Card | Top], between: str = ", ") -> Words:
    return [word for card in cards for word in (between, card)][1:]


@dataclass(frozen=True)
class Line:
    round: int
    step: int | None  # None for what is nobody's step, such as the deal or the result.
    words: Words


class Narrator:
    """Tells events as they come. Given only what one seat was told, it gives nothing else away."""

    def __init__(self, names: Sequence[str], forfeits: Sequence[Forfeit] = ()) -> None:
        self._names = names
        self._forfeits = forfeits
        self._round = 0
        self._steps = 0
        self._dealing = False
        self._has_row = False
        self._tops: dict[Pile | None, Card | Top] = {}
        self._bonus_due = False
        self._forfeited: list[int] = []
        self._missed_call = "the seat that missed it"
        self._on_turn = 0
        self._played: list[Card] = []  # On the piles in this turn. They take effect when it ends.
        self._demand: Words = []  # What put the seat on turn under a demand.
        self._next_demand: Words = []

    def tell(self, events: Sequence[ev.Event], phase: Phase | None = None) -> Iterator[Line]:
        """Tells the events of whole steps. For a single step, `phase` says what a pass means."""
        for turned_up, run in groupby(events, lambda event: isinstance(event, ev.TurnedUp)):
            if turned_up:
                cards = [event for event in run if isinstance(event, ev.TurnedUp)]
                yield Line(self._round, None, self._turned_up(cards))
                continue
            for event, following in pairwise([*run, None]):
                if isinstance(event, ev.Moved):
                    self._steps += 1
                    yield Line(self._round, self._steps, self._moved(event, phase, following))
                elif isinstance(event, ev.RoundEnded):
                    yield from (Line(self._round, None, words) for words in self._scoring(event))
                elif words := self._words(event):
                    yield Line(self._round, None, words)
        if events and isinstance(events[-1], ev.Forfeited):  # The game goes on.
            yield Line(self._round, None, [_AFTER_A_FORFEIT])

    def _turned_up(self, events: list[ev.TurnedUp]) -> Words:
        self._has_row = events[0].pile is None
        if self._has_row:
            opening = "The row starts with " if self._dealing else "The row is refilled with "
            return [opening, *listed([event.card for event in events], " and "), "."]
        self._tops = {event.pile: event.card for event in events}
        left, right = self._tops.values()
        return ["The piles start with ", left, " on the left and ", right, " on the right."]

    def _words(self, event: ev.Event | None) -> Words:
        names = self._names
        match event:
            case ev.RoundStarted(number, dealer):
                self._round, self._dealing, self._next_demand = number, True, []
                return [f"{names[dealer]} deals."]
            case ev.TurnStarted(seat):
                self._dealing = self._bonus_due = False
                self._on_turn, self._played = seat, []
                self._demand, self._next_demand = self._next_demand, []
            case ev.Received(seat, cards):
                verb = "is dealt" if self._dealing else "gets"
                return [f"{names[seat]} {verb} ", *listed(cards), "."]
            case ev.Drew(seat, count, cause) if cause is not ev.DrawCause.CHOICE:
                drawn = _COUNTS.get(count, count)
                return [f"{names[seat]} draws {drawn} for ", *self._why_drawn(cause), "."]
            case ev.Reshuffled(count):
                return [f"The discards are shuffled into a new stock of {count}."]
            case ev.Reversed(clockwise):
                way = "clockwise" if clockwise else "anticlockwise"
                return [f"Play now goes {way}, because of ", *self._cause(CardKind.REVERSE), "."]
            case ev.Skipped(seat):
                loses = f"{names[seat]} loses a turn, because of "
                if skip := self._cause(CardKind.SKIP, CardKind.DRAW_TWO):
                    return [loses, *skip, "."]
                return [f"By a house rule, {loses}", *self._cause(CardKind.REVERSE), "."]
            case ev.Demanded(seat, count):
                self._next_demand = self._cause(CardKind.WILD_PLAY_TWO)
                choice = f"{names[seat]} must play two cards or draw {_COUNTS[count]}"
                return [f"{choice}, because of ", *self._next_demand, "."]
            case ev.Forfeited(seat):
                self._forfeited.append(seat)
                reasons = [f" {each.reason}" for each in self._forfeits if each.seat == seat]
                return [f"{names[seat]} forfeits.", *reasons]
            case ev.GameEnded(winner, scores):
                return ["Nobody wins."] if winner is None else self._result(winner, scores)
        return []

    def _moved(self, moved: ev.Moved, phase: Phase | None, following: ev.Event | None) -> Words:
        name, move = self._names[moved.seat], moved.move
        subject = f"The referee, playing for {name}," if moved.seat in self._forfeited else name
        if move.target is not None:
            return [subject, *self._match(moved.seat, move, move.target)]
        if move.top is not None:
            return [subject, *self._play(move, move.top)]
        if move.kind is MoveKind.LAY:
            where = " as a bonus for the colour match." if self._bonus_due else " in the row."
            return [subject, " lays ", move.cards[0], where]
        if move is DRAW:
            return [subject, self._draw(isinstance(following, ev.Drew | ev.Reshuffled))]
        if move.kind is MoveKind.CALL:
            return [subject, ' has two cards and calls "DOS!"']
        if move.kind is MoveKind.CATCH:
            debt = f", so {self._missed_call} owes two cards, to draw as its own turn ends"
            return [subject, f" catches the missed call{debt if self._has_row else ''}."]
        if phase is Phase.CALL:
            self._missed_call = name
        only_drew = phase is Phase.TURN and not (self._has_row or self._played)
        return [subject, " plays nothing." if only_drew else _PASSES[phase]]

    def _match(self, seat: int, move: Move, target: Card) -> Words:
        self._bonus_due |= move.colour_match
        bonus = ": a colour match" if move.colour_match else ""
        if move.colour_match and len(move.cards) == 2:
            others = self._names[1 - seat] if len(self._names) == 2 else "each other seat"
            bonus = f": a double colour match, so {others} will draw one"
        return [" matches ", *listed(move.cards, " + "), " on ", target, f"{bonus}."]

    def _play(self, move: Move, top: Top) -> Words:
        self._played.append(top.card)
        cancel = [card.kind for card in self._played] == [CardKind.REVERSE] * 2
        ending = ". The two Reverses cancel." if cancel else "."
        covered, self._tops[move.pile] = self._tops[move.pile], top
        cards = listed([*move.cards[:-1], top], " + ")
        return [" plays ", *cards, " on ", covered, f", on the {move.pile}{ending}"]

    def _draw(self, got_a_card: bool) -> str:
        if not got_a_card:
            return " tries to draw, but no card is left."
        return " does not play two cards." if self._demand else " draws."

    def _why_drawn(self, cause: ev.DrawCause) -> Words:
        if cause is ev.DrawCause.ACTION_CARD:
            return self._cause(CardKind.DRAW_TWO, CardKind.WILD_PLAY_TWO)
        if cause is ev.DrawCause.DEMAND:
            return self._demand
        if cause is ev.DrawCause.CAUGHT:
            return ['being caught without calling "DOS"']
        return [f"{self._names[self._on_turn]}'s double colour match"]

    def _cause(self, *kinds: CardKind) -> Words:
        """This turn's cards of these kinds, as in "Ann's red Skip"."""
        cards = [card for card in self._played if card.kind in kinds]
        return [f"{self._names[self._on_turn]}'s ", *listed(cards, " and ")] if cards else []

    def _result(self, winner: int, scores: Sequence[int]) -> Words:
        names, best = self._names, scores[winner]
        rivals = [seat for seat in range(len(names)) if seat not in (winner, *self._forfeited)]
        words: Words = [
            f"{names[seat]} has {scores[seat]} points, but forfeited and cannot win. "
            for seat in self._forfeited
            if rivals and scores[seat] >= best
        ]
        if not rivals:
            why = ", as the only one that has not forfeited"
        elif best in [scores[seat] for seat in rivals]:
            why = f" with {best}. A tie goes to the fewest points in hand, then to the lowest seat"
        else:
            why = f" with {best}, the best score of the others" if words else ""
        return [*words, f"{names[winner]} wins the game{why}."]

    def _scoring(self, ended: ev.RoundEnded) -> Iterator[Words]:
        """Who won the round, what each other hand is worth, and the new scores."""
        names, winner = self._names, ended.winner
        how = "has the fewest points at the turn limit" if ended.hands[winner] else "goes out"
        yield [f"{names[winner]} {how} and scores {ended.points}."]
        edition = Edition.FIRST if self._has_row else Edition.SECOND
        for seat, hand in enumerate(ended.hands):
            if seat != winner:
                worth = f"{names[seat]}'s hand is worth {points_in(hand, edition)}: "
                yield [worth, *_added_up(hand, edition), "."]
        scores = zip(names, ended.scores, strict=True)
        yield ["Scores: " + ", ".join(f"{name} {score}" for name, score in scores) + "."]


def _added_up(hand: Sequence[Card], edition: Edition) -> Words:
    """The cards as a sum, such as "red 5 + blue # (40)". A number card counts its number."""
    words: Words = []
    for card in hand:
        words += [" + ", card]
        if card.kind is not CardKind.NUMBER:
            words.append(f" ({card.points(edition)})")
    return words[1:]


def narrate(replay: Replay, names: Sequence[str]) -> Iterator[Line]:
    narrator = Narrator(names, replay.forfeits)
    yield from narrator.tell(replay.opening)
    phase = replay.game.round.phase
    for step in replay:
        yield from narrator.tell(step.events, phase)
        phase = replay.game.round.phase
