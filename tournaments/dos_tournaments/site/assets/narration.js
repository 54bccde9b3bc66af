// The engine's events in plain sentences. narration.py says the same, and a test compares them.
// A sentence is a list of words: each is text, {seat} for a name, or {card} with a card's notation.
"use strict";

const say = (texts, ...values) =>
  texts.flatMap((text, n) => [text, values[n] ?? ""].flat()).map((word) => (typeof word === "number" ? `${word}` : word));
const listed = (cards, between = ", ") => cards.flatMap((card) => [between, { card: card.notation }]).slice(1);

const Narrator = (() => {
  const COUNTS = { 1: "one", 2: "two", 3: "three", 4: "four" };
  const PASSES = {
    turn: "plays no more",
    call: 'has two cards and fails to call "DOS"',
    catch: "lets the missed call go",
  };
  const AFTER_A_FORFEIT =
    "The game goes on. A seat that has forfeited cannot win, and the referee makes the first legal move for it.";

  const name = (seat) => ({ seat });

  return class {
    #rules;
    #forfeits;
    #dealing = false;
    #tops = [];
    #bonusDue = false;
    #forfeited = [];
    #missedCall = null;
    #onTurn = 0;
    #played = [];  // On the piles in this turn. They take effect when it ends.
    #demand = null;  // What put the seat on turn under a demand.
    #nextDemand = null;

    // Each of `forfeits` has a seat and a reason.
    constructor(rules, forfeits = []) {
      this.#rules = rules;
      this.#forfeits = forfeits;
    }

    // Tells the events of the deal, or of one step, which was made in `phase`.
    // Gives {words, onlyFor, concerns, isDetail} for each sentence. `onlyFor` is the seat whose secret it is, or null.
    // `concerns` lists the seats that it happens to, such as one that gets cards or loses a turn.
    // A sentence that adds up a hand `isDetail`.
    tell(events, phase) {
      const told = events.flatMap((event, n) => {
        const sentences = event.kind === "round_ended" ? this.#scoring(event) : [this.#words(event, phase, events.slice(n + 1), events[n - 1])];
        const onlyFor = event.kind === "received" ? event.seat : null, concerns = this.#concerns(event);
        return sentences.map((words, place) => ({ words, onlyFor, concerns, isDetail: place > 0 && place < sentences.length - 1 }));
      });
      if (events.at(-1)?.kind === "forfeited") told.push({ words: [AFTER_A_FORFEIT], onlyFor: null, concerns: [], isDetail: false });
      return told.filter(({ words }) => words);
    }

    #concerns({ kind, seat, move, hands }) {
      if (kind === "round_ended") return [...hands.keys()];
      if (move?.kind === "catch") return [this.#missedCall.seat];
      return !this.#dealing && ["drew", "received", "skipped", "demanded"].includes(kind) ? [seat] : [];
    }

    #words(event, phase, later, previous) {
      const who = name(event.seat);
      switch (event.kind) {
        case "round_started":
          this.#dealing = true;
          this.#nextDemand = null;
          return say`${name(event.dealer)} deals.`;
        case "turn_started":
          this.#dealing = this.#bonusDue = false;
          [this.#onTurn, this.#played] = [event.seat, []];
          [this.#demand, this.#nextDemand] = [this.#nextDemand, null];
          return null;
        case "turned_up":
          return previous?.kind === "turned_up" ? null : this.#turnedUp([event, ...later]);
        case "received":
          return say`${who} ${this.#dealing ? "is dealt" : "gets"} ${listed(event.cards)}.`;
        case "moved": {
          const subject = this.#forfeited.includes(event.seat) ? say`The referee, playing for ${who},` : who;
          return say`${subject} ${this.#moved(event, phase, later[0])}`;
        }
        case "drew":
          if (event.cause === "choice") return null;
          return say`${who} draws ${COUNTS[event.count] ?? event.count} for ${this.#whyDrawn(event.cause)}.`;
        case "reshuffled":
          return say`The discards are shuffled into a new stock of ${event.count}.`;
        case "reversed":
          return say`Play now goes ${event.clockwise ? "clockwise" : "anticlockwise"}, because of ${this.#cause("reverse")}.`;
        case "skipped": {
          const skip = this.#cause("skip", "draw_two");
          return say`${skip ? "" : "By a house rule, "}${who} loses a turn, because of ${skip ?? this.#cause("reverse")}.`;
        }
        case "demanded":
          this.#nextDemand = this.#cause("wild_play_two");
          return say`${who} must play two cards or draw ${COUNTS[event.count]}, because of ${this.#nextDemand}.`;
        case "forfeited": {
          this.#forfeited.push(event.seat);
          const reasons = this.#forfeits.filter(({ seat }) => seat === event.seat).map(({ reason }) => ` ${reason}`);
          return say`${who} forfeits.${reasons}`;
        }
        case "game_ended":
          return event.winner === null ? say`Nobody wins.` : this.#result(event);
      }
      return null;
    }

    #turnedUp(events) {
      const end = events.findIndex(({ kind }) => kind !== "turned_up");
      const run = end < 0 ? events : events.slice(0, end);
      if (run[0].pile === null) {
        return say`The row ${this.#dealing ? "starts" : "is refilled"} with ${listed(run.map(({ card }) => card), " and ")}.`;
      }
      for (const { pile, card } of run) this.#tops[pile] = card;
      const top = (pile) => listed([this.#tops[pile]]);
      return say`The piles start with ${top(0)} on the left and ${top(1)} on the right.`;
    }

    #moved({ seat, move }, phase, following) {
      switch (move.kind) {
        case "match":
          return this.#match(seat, move);
        case "play": {
          this.#played.push(move.top.card);
          const cancel = this.#played.filter(({ kind }) => kind === "reverse").length === 2;
          const cards = listed([...move.cards.slice(0, -1), move.top], " + "), covered = listed([this.#tops[move.pile]]);
          this.#tops[move.pile] = move.top;
          return say`plays ${cards} on ${covered}, on the ${Engine.PILE_NAMES[move.pile]}.${cancel ? " The two Reverses cancel." : ""}`;
        }
        case "lay":
          return say`lays ${listed(move.cards)} ${this.#bonusDue ? "as a bonus for the colour match" : "in the row"}.`;
        case "draw":
          if (!["drew", "reshuffled"].includes(following?.kind)) return say`tries to draw, but no card is left.`;
          return this.#demand ? say`does not play two cards.` : say`draws.`;
        case "call":
          return say`has two cards and calls "DOS!"`;
        case "catch": {
          const debt = say`, so ${this.#missedCall} owes two cards, to draw as its own turn ends`;
          return say`catches the missed call${this.#rules.edition === "first" ? debt : ""}.`;
        }
      }
      if (phase === "call") this.#missedCall = name(seat);
      const onlyDrew = phase === "turn" && this.#rules.edition === "second" && !this.#played.length;
      return say`${onlyDrew ? "plays nothing" : PASSES[phase]}.`;
    }

    #match(seat, move) {
      this.#bonusDue ||= move.colourMatch;
      let bonus = move.colourMatch ? ": a colour match" : "";
      if (move.colourMatch && move.cards.length === 2) {
        const others = this.#rules.seats === 2 ? name(1 - seat) : "each other seat";
        bonus = say`: a double colour match, so ${others} will draw one`;
      }
      return say`matches ${listed(move.cards, " + ")} on ${listed([move.target])}${bonus}.`;
    }

    #whyDrawn(cause) {
      if (cause === "action_card") return this.#cause("draw_two", "wild_play_two");
      if (cause === "demand") return this.#demand;
      if (cause === "caught") return 'being caught without calling "DOS"';
      return say`${name(this.#onTurn)}'s double colour match`;
    }

    // This turn's cards of these kinds, as in "Ann's red Skip".
    #cause(...kinds) {
      const cards = this.#played.filter(({ kind }) => kinds.includes(kind));
      return cards.length ? say`${name(this.#onTurn)}'s ${listed(cards, " and ")}` : null;
    }

    #scoring({ winner, points, hands, scores }) {
      const how = hands[winner].length ? "has the fewest points at the turn limit" : "goes out";
      return [
        say`${name(winner)} ${how} and scores ${points}.`,
        ...hands.flatMap((hand, seat) => (seat === winner ? [] : [this.#worth(seat, hand)])),
        say`Scores: ${scores.flatMap((score, seat) => say`${seat ? ", " : ""}${name(seat)} ${score}`)}.`,
      ];
    }

    #worth(seat, hand) {
      const points = hand.map((card) => card.points(this.#rules.edition));
      const sum = hand.flatMap((card, n) => say`${n ? " + " : ""}${listed([card])}${card.kind === "number" ? "" : ` (${points[n]})`}`);
      return say`${name(seat)}'s hand is worth ${points.reduce((total, each) => total + each)}: ${sum}.`;
    }

    #result({ winner, scores }) {
      const best = scores[winner];
      const rivals = scores.filter((_, seat) => seat !== winner && !this.#forfeited.includes(seat));
      const barred = this.#forfeited
        .filter((seat) => rivals.length && scores[seat] >= best)
        .flatMap((seat) => say`${name(seat)} has ${scores[seat]} points, but forfeited and cannot win. `);
      let why = barred.length ? ` with ${best}, the best score of the others` : "";
      if (!rivals.length) why = ", as the only one that has not forfeited";
      if (rivals.includes(best)) why = ` with ${best}. A tie goes to the fewest points in hand, then to the lowest seat`;
      return say`${barred}${name(winner)} wins the game${why}.`;
    }
  };
})();
