// Plays a game through the engine, and notes what there is to see after each deal and each step.
"use strict";

// What table.js draws: plain data, with cards in notation. `round` may be one that has just ended.
function positionOf(game, round = game.round) {
  const written = (cards) => cards.map((card) => card.notation);
  return {
    hands: round.hands.map(written),
    centre: written([...round.row, ...round.piles]),
    discards: written(round.discards.slice(-3)),
    stock: round.stock.length,
    scores: [...game.scores],
    clockwise: round.clockwise,
    debts: [...round.debts],
    demands: round.hands.map((_, seat) => (seat === round.onTurn ? round.demand : 0)),
    forfeited: [...game.forfeited],
    roundOver: round.winner !== null,
    winner: round === game.round ? game.winner : null,
  };
}

// A record has the deal's `key`, the index of each decision in `picks`, and the `forfeits`.
function framesOf(rules, { key, picks, forfeits }) {
  const events = [], frames = [], narrator = new Narrator(rules, forfeits);
  const game = Engine.Game.start(rules, dealShuffle(key), events);
  let step = 0, decisions = 0, opensTurn = true;

  function applyForfeits() {
    const seats = forfeits.filter((forfeit) => forfeit.step === step).map(({ seat }) => seat);
    if (seats.length) game.forfeit(seats);
  }

  function noteDeal() {
    frames.push({
      isDeal: true, round: game.round.number, step, seat: null, move: null, passedOver: [], opensTurn: true,
      position: positionOf(game), captions: narrator.tell(events.splice(0)),
    });
    opensTurn = true;
  }

  applyForfeits();
  noteDeal();
  while (!game.over) {
    const { round, seat, legal } = game, { phase, turnsTaken } = round;
    const move = legal[game.needsDecision ? picks[decisions++] : 0];
    game.play(move);
    step += 1;
    // If the engine has dealt again already, the reader should first see how the round ended.
    const dealtAgain = game.round !== round;
    if (!dealtAgain) applyForfeits();
    const own = dealtAgain ? events.findIndex(({ kind }) => kind === "round_started") : events.length;
    frames.push({
      isDeal: false, round: round.number, step, seat, move: move.notation, opensTurn,
      passedOver: legal.filter((other) => other !== move).map((other) => other.notation),
      position: positionOf(game, round), captions: narrator.tell(events.splice(0, own), phase),
    });
    opensTurn = round.turnsTaken !== turnsTaken;
    if (dealtAgain) {
      applyForfeits();
      noteDeal();
    }
  }
  return frames;
}

// Two games on one deal are the same game until their moves differ. Gives the first step where they
// do, or else the last that both have. It is null if every move is the same.
function partingStep(frames, otherFrames) {
  const [steps, otherSteps] = [frames, otherFrames].map((each) => each.filter(({ isDeal }) => !isDeal));
  const shared = Math.min(steps.length, otherSteps.length);
  const differs = steps.slice(0, shared).find(({ move }, n) => move !== otherSteps[n].move);
  return differs?.step ?? (steps.length === otherSteps.length ? null : shared);
}
