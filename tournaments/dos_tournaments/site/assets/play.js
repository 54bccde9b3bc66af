// One round between the visitor and house:greedy. The engine has the rules, and offers the moves.
(() => {
  "use strict";

  const GUEST = 0;
  const BOT_PAUSE_MS = 1100;
  const choices = $("choices").elements;
  let game, names, events, eventsTold, narrator, table, timer;

  // The address names the rules, so that a competition's page can link to its own.
  function readAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    for (const select of [choices.edition, choices.seats]) {
      select.selectedIndex = Math.max(0, [...select.options].findIndex(({ value }) => value === address.get(select.name)));
    }
    return Engine.HOUSE_RULES.filter((rule) => address.getAll("rule").includes(rule));
  }

  function deal() {
    const houseRules = readAddress(), edition = choices.edition.value, seats = Number(choices.seats.value);
    const rules = new Engine.Rules(edition, seats, 1, edition === "second" ? houseRules : []);
    names = seats === 2 ? ["Guest", "house:greedy"] : ["Guest", "Bot A", "Bot B", "Bot C"].slice(0, seats);
    [events, eventsTold, narrator, table] = [[], 0, new Narrator(rules), new Table(names, edition, GUEST)];
    game = Engine.Game.start(rules, dealShuffle(crypto.getRandomValues(new Uint8Array(32))), events);
    for (const help of document.querySelectorAll("[data-rules]")) help.hidden = help.dataset.rules !== `${edition}:${rules.options}`;
    const houseRulesInWords = document.querySelector("[data-rules]:not([hidden]) template").content;
    $("for-you").replaceChildren(houseRulesInWords.cloneNode(true));
    $("told").replaceChildren();
    show(null, null);
  }

  function play(move) {
    const { phase } = game.round;
    if (game.seat === GUEST) $("for-you").replaceChildren();
    game.play(move);
    show(phase, { forwards: true, duration: 420 });
  }

  function show(phase, motion) {
    clearTimeout(timer);
    tell(narrator.tell(events.slice(eventsTold), phase));
    eventsTold = events.length;
    table.draw(positionOf(game), { sees: (seat) => seat === GUEST, marked: game.over ? game.winner : game.seat, motion });
    $("board").classList.toggle("over", game.over);
    pickCard(null);
    if (!game.over && game.seat !== GUEST) timer = setTimeout(() => play(greedyMove(game.view(game.seat))), BOT_PAUSE_MS);
  }

  // The log moves on. So what was done to the guest also stays beside the buttons, until their next move.
  function tell(sentences) {
    const heard = sentences.filter(({ onlyFor }) => onlyFor === null || onlyFor === GUEST);
    const written = ({ words }) => sentenceElement(words, names);
    $("told").append(...heard.map(written));
    if (game.over) $("for-you").replaceChildren();
    $("for-you").append(...heard.filter(({ concerns }) => concerns.includes(GUEST)).map(written));
  }

  // A hand can have dozens of moves. Tapping a card leaves those that use it, and tapping it again undoes that.
  function pickCard(tapped) {
    const picked = tapped?.ariaPressed === "true" ? null : tapped;
    const view = game.view(GUEST), { legal, caller } = view;
    const cardOf = ({ dataset }) => Engine.Card.parse(dataset.card);
    const hasMove = (card) => legal.some(({ cards }) => cards.includes(card));
    for (const each of $("hand0").children) {
      Object.assign(each, { role: "button", tabIndex: 0, ariaPressed: String(each === picked) });
      each.classList.toggle("no-move", legal.length > 0 && caller === null && !hasMove(cardOf(each)));
    }
    if (game.over) {
      offer(game.winner === GUEST ? say`You win the round!` : say`${{ seat: game.winner }} wins the round.`, [], [button(deal, "Play again")]);
      return;
    }
    const card = picked && cardOf(picked);
    const moves = legal.filter(({ cards }) => !card || !cards.length || cards.includes(card));
    const isNoPlay = ({ kind }) => game.round.phase === "turn" && ["draw", "pass"].includes(kind);
    const words = card && !hasMove(card) ? whyRefused(game, GUEST, card) : question(view, moves);
    offer(words, moves.filter((move) => !isNoPlay(move)).map(moveButton), moves.filter(isNoPlay).map(moveButton));
  }

  function question({ phase, caller, demand, legal, turnMoves }, moves) {
    if (!legal.length) return say`${{ seat: game.seat }} is to move.`;
    if (phase === "bonus") return say`Your colour match earns a bonus. Lay a card in the row.`;
    if (phase === "call") return say`You hold two cards. Call, or you may be caught.`;
    if (phase === "catch") return say`${{ seat: caller }} did not call.`;
    if (demand && !turnMoves.length) return say`You must play two cards in this turn, or draw ${demand}.`;
    if (demand && !legal.includes(Engine.PASS)) return say`You must play a second card, on the other pile.`;
    if (!legal.some(({ cards }) => cards.length)) return say`No card can be played. Tap one to see why.`;
    return moves.length > 1 ? say`Choose one of ${moves.length} moves, or tap a card.` : say`You have only one move.`;
  }

  function moveButton(move) {
    const made = button(() => play(move), ...moveLabel(move));
    if (move.colourMatch) made.append(element("small", "", " colour match"));
    return made;
  }

  function moveLabel({ kind, notation, pile }) {
    if (kind === "call") return ['call "DOS!"'];
    if (kind === "pass") return [game.round.phase === "turn" ? "play no more" : "say nothing"];
    if (kind !== "play") return moveWords(notation);
    const pileName = Engine.PILE_NAMES[pile];
    return [...moveWords(notation.replace(pileName, game.round.piles[pile])), element("small", "", ` (${pileName})`)];
  }

  function button(action, ...words) {
    const made = element("button", "", ...words);
    made.type = "button";
    // The second click of a double click would land on a move that the visitor has not seen.
    made.addEventListener("click", (event) => event.detail > 1 || action());
    return made;
  }

  // Drawing and passing stand apart, so that a long list of plays cannot push them out of sight.
  function offer(words, plays, noPlay) {
    // A keyboard's place would go with the old buttons.
    if ($("moves").contains(document.activeElement)) $("question").focus({ preventScroll: true });
    $("question").replaceChildren(sentenceElement(words, names));
    $("plays").replaceChildren(...plays);
    $("no-play").replaceChildren(...noPlay);
    $("plays").scrollTop = 0;
    $("told").scrollTop = $("told").scrollHeight;
    $("felt").scrollTop = $("felt").scrollHeight;  // On a small screen, the hand matters most.
  }

  function onCard(event) {
    const card = event.target.closest("#hand0 > *");
    if (!card || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    pickCard(card);
  }

  for (const type of ["click", "keydown"]) $("felt").addEventListener(type, onCard);
  $("choices").addEventListener("change", ({ target }) => {
    const address = new URLSearchParams(location.hash.slice(1));
    address.set(target.name, target.value);
    location.replace(`#${address}`);
  });
  addEventListener("hashchange", deal);
  $("playing").hidden = false;
  deal();
})();
