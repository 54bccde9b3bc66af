// Why a card has no move, in the words of narration.js. The engine alone decides which moves there are.
"use strict";

// `seat` holds `card`, and none of its legal moves uses it.
const whyRefused = (() => {
  const named = (card) => listed([card]);
  const numbersOf = (cards) => [...new Set(cards.map(({ number }) => number).filter(Boolean))].join(" or ");

  function inFirstEdition({ row, turnMoves }, card) {
    if (!row.length) return say`The row is empty. It is refilled when you play no more.`;
    const number = card === Engine.WILD_DOS ? say`A Wild DOS has any colour, but its number is always 2. ` : [];
    const lay = turnMoves.length ? "" : " If you draw, you may then lay it in the row.";
    return say`${number}The row has no ${card.number}, and no other card of yours adds up with ${named(card)} to ${numbersOf(row)}.${lay}`;
  }

  // The plays that the card would have at the start of a turn, with no demand.
  function freePlays(game, card) {
    const round = game.round.copy();
    round.demand = 0;
    round.openTurn();
    return round.legal.filter(({ cards }) => cards.includes(card));
  }

  function inSecondEdition(game, { piles, turnMoves: [earlier], history }, card) {
    if (earlier === Engine.DRAW) {
      const [drawn] = history.findLast(({ kind }) => kind === "received").cards;
      if (drawn !== card) return say`After a draw, your play must use the card that you drew: ${named(drawn)}.`;
    }
    const [play] = freePlays(game, card);
    if (!play) return misfit(card, piles.filter((_, pile) => pile !== earlier?.pile));
    const fits = say`Your ${named(card)} would go on the ${Engine.PILE_NAMES[play.pile]} pile`;
    if (earlier) return say`${fits}, but you have already played there in this turn.`;
    return say`${fits}, but you must play two cards, and then you would have no play on the other pile.`;
  }

  function misfit(card, tops) {
    const sums = numbersOf(tops.map((top) => top.card));
    const noNumber = " A pair needs a number to go on.";
    if (card === Engine.WILD_DOS) {
      const pair = sums ? ` In a pair it is a 2, and no other card of yours adds up with it to ${sums}.` : noNumber;
      return say`Alone, a Wild DOS goes only on another Wild DOS.${pair}`;
    }
    const alone = say`Your ${named(card)} has neither the colour nor the ${card.number ? "number" : "symbol"} of ${listed(tops, " or ")}.`;
    if (!card.number) return alone;
    return say`${alone}${sums ? ` You have no card of its colour, and no Wild DOS, that adds up with it to ${sums}.` : noNumber}`;
  }

  return (game, seat, card) => {
    const view = game.view(seat);
    if (view.onTurn !== seat) return say`It is ${{ seat: view.onTurn }}'s turn, so you cannot play a card.`;
    if (view.caller !== null) return say`No card can be played until the call is settled.`;
    return view.rules.edition === "first" ? inFirstEdition(view, card) : inSecondEdition(game, view, card);
  };
})();
