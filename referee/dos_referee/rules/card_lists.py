"""Changing lists of cards. On a hand, these loops beat `bisect`, `sorted` and `list.remove`."""

from dos_referee.rules.cards import Card


def insert(in_order: list[Card], card: Card) -> None:
    place = len(in_order)
    in_order.append(card)
    while place and in_order[place - 1].id > card.id:
        in_order[place] = in_order[place - 1]
        place -= 1
    in_order[place] = card


def remove(cards: list[Card], card: Card) -> None:
    for place, other in enumerate(cards):
        if other is card:
            cards.pop(place)
            return
    raise ValueError(f"There is no {card} among {cards}.")


def distinct(cards: list[Card]) -> list[Card]:
    """One of each of the cards, in canonical order."""
    in_order: list[Card] = []
    for card in cards:
        for other in in_order:
            if other is card:
                break
        else:
            insert(in_order, card)
    return in_order
