// The replay viewer. It knows no rules: the page says what changed at each step.
// A classic script, because browsers refuse modules from file://.
(async () => {
  "use strict";

  const $ = (id) => document.getElementById(id);
  const COLOURS = { R: "red", G: "green", B: "blue", Y: "yellow" };
  const FACES = { D: "+2", S: "⊘", R: "⇄", P: "P2" };
  const FACE_NAMES = { D: "Draw Two", S: "Skip", R: "Reverse" };
  const WILD_NAMES = { 2: "Wild DOS", P: "Wild Play Two" };
  const CARD = /([RGBYW](?:10|[1-9#DSRP])(?::[RGBY])?)/;
  const FACE_DOWN = "?";
  const STEP_MS = 1400;
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

  // The game

  async function unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
    return new Response(stream).json();
  }

  function framesOf(game) {
    let table = {}, round = 0, step = 0;
    return game.seats.map((seat, index) => {
      const isDeal = seat === null;
      if (isDeal) round++; else step++;
      table = { ...table, ...game.changes[index] };
      return {
        table, round, step, seat, isDeal,
        opensTurn: isDeal || game.opensTurn[index] === 1,
        captions: game.captions[index],
        passedOver: split(game.passedOver[index], ","),
      };
    });
  }

  const split = (text, between) => (text ? text.split(between) : []);

  // A browser that cannot unpack the game keeps the text.
  if (!window.DecompressionStream) return;
  $("transcript").hidden = true;
  const game = await unpack($("viewer").dataset.game);
  const frames = framesOf(game);
  const last = frames.length - 1;
  let at = 0, view = "all", timer = null;

  const sees = (seat) => view === "all" || view === String(seat);

  // Cards and words

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function describe(notation) {
    const [card, given] = notation.split(":");
    const colour = card[0], face = card.slice(1);
    const name = colour === "W" ? WILD_NAMES[face] : `${COLOURS[colour]} ${FACE_NAMES[face] ?? face}`;
    return {
      suit: `v-${given ?? colour}`,
      face: FACES[face] ?? face,
      name: given ? `${name} as ${COLOURS[given]}` : name,
      wild: colour === "W",
    };
  }

  function cardElement(notation) {
    if (notation === FACE_DOWN) return element("span", "v-card v-down");
    const { suit, face, name, wild } = describe(notation);
    const card = element("span", `v-card ${suit}`, element("i", "", face), element("b", "", face));
    card.classList.toggle("v-wild", wild);
    card.dataset.card = notation;
    card.title = name;
    card.setAttribute("role", "img");
    card.setAttribute("aria-label", name);
    return card;
  }

  function cardWord(notation) {
    const { suit, name } = describe(notation);
    return element("b", `v-word ${suit}`, name);
  }

  function sentence(text) {
    const mark = (inner) => (game.bots[inner] === undefined ? cardWord(inner) : element("bdi", "", game.bots[inner]));
    return element("p", "", ...text.split(/\{(.+?)\}/).map((part, n) => (n % 2 ? mark(part) : part)));
  }

  function moveWords(notation) {
    return notation.split(CARD).map((part, n) => (n % 2 ? cardWord(part) : part.replace("+", " + ")));
  }

  // The table

  const seats = game.bots.map((name, seat) => {
    const hand = element("div", "v-cards");
    hand.id = `hand${seat}`;
    const status = element("span", "v-status"), score = element("b", "v-score");
    const plate = element("div", "v-plate", element("bdi", "", name), status, score);
    const box = element("div", "v-seat", plate, hand);
    $(seat ? "far" : "near").append(box);
    $("view").append(new Option(`Seat ${seat}: ${name}`, seat));
    return { box, status, score };
  });

  const zones = Object.fromEntries(
    [...seats.map((_, seat) => `hand${seat}`), "centre", "discarded"].map((id) => [id, null]),
  );

  function fillZone(id, cards) {
    if (zones[id]?.join() === cards.join()) return;
    zones[id] = cards;
    $(id).style.setProperty("--count", cards.length);
    $(id).replaceChildren(...cards.map(cardElement));
  }

  function statusOf(seat, table, size) {
    const notes = [size === 1 ? "1 card" : `${size} cards`];
    if (table.debts[seat]) notes.push(`owes ${table.debts[seat]}`);
    if (table.demands[seat]) notes.push(`must play two or draw ${table.demands[seat]}`);
    if (table.forfeited.includes(seat)) notes.push("forfeited");
    if (at === last && game.winner === seat) notes.push("wins");
    return notes.join(" · ");
  }

  function drawTable({ table, seat: mover }) {
    seats.forEach(({ box, status, score }, seat) => {
      const hand = split(table[`hand${seat}`], " ");
      fillZone(`hand${seat}`, sees(seat) || table.shown ? hand : hand.map(() => FACE_DOWN));
      box.classList.toggle("v-moved", seat === mover);
      status.textContent = statusOf(seat, table, hand.length);
      score.textContent = table.scores[seat];
    });
    fillZone("centre", split(table.centre, " "));
    fillZone("discarded", split(table.discarded, " "));
    $("stock").className = table.stock ? "v-card v-down" : "v-card v-empty";
    $("stock-size").textContent = `Stock ${table.stock}`;
    const direction = table.clockwise ? "↻ clockwise" : "↺ anticlockwise";
    $("centre-name").textContent = `${game.edition === "first" ? "Center Row" : "Piles"} · ${direction}`;
  }

  function passedOver({ isDeal, seat, passedOver: moves, step }) {
    const note = (text) => element("p", "v-quiet", text);
    if (isDeal) return note(step ? "None: the cards have just been dealt." : "None yet.");
    if (!sees(seat)) return note("Hidden in this view.");
    if (!moves.length) return note("None: it was the only legal move.");
    return element("ul", "", ...moves.map((move) => element("li", "", ...moveWords(move))));
  }

  function drawStory(frame) {
    const place = `Round ${frame.round} · ${frame.isDeal ? "the deal" : `step ${frame.step} of ${frames[last].step}`}`;
    const told = frame.captions.filter(([, onlyFor]) => onlyFor === null || sees(onlyFor));
    $("place").textContent = place;
    $("captions").replaceChildren(...told.map(([text]) => sentence(text)));
    $("passed").replaceChildren(passedOver(frame));
    $("scrub").value = at;
    $("scrub").setAttribute("aria-valuetext", place);
    $("chart").querySelector("[aria-current]")?.removeAttribute("aria-current");
    roundLinks[frame.round - 1].setAttribute("aria-current", "true");
  }

  // Motion: each card flies from where a card like it was a moment ago.

  function cardsInPlace() {
    return Object.entries(zones).flatMap(([zone, cards]) =>
      [...$(zone).children].map((node, n) => (
        { zone, node, card: cards[n].split(":")[0], box: node.getBoundingClientRect() }
      )),
    );
  }

  function moveCards(before, forwards) {
    const timing = { duration: Math.min(420, pause() * 0.7), easing: "cubic-bezier(.2,.7,.2,1)" };
    const shift = (from, to) => `translate(${from.left - to.left}px,${from.top - to.top}px)`;
    const fly = ({ node, box }, from) => {
      if (from.left !== box.left || from.top !== box.top) node.animate({ transform: [shift(from, box), "none"] }, timing);
    };
    const [source, sink] = forwards ? ["stock", "discarded"] : ["discarded", "stock"];
    const sameZone = (old, now) => old.zone === now.zone && old.card === now.card;
    const sameCard = (old, now) => old.card === now.card && !(forwards && old.zone === "discarded");
    const turnedOver = (old, now) => (forwards ? old : now).card === FACE_DOWN;
    let arriving = cardsInPlace();
    const [from, to] = [source, sink].map((id) => $(id).getBoundingClientRect());
    for (const alike of [sameZone, sameCard, turnedOver]) {
      arriving = arriving.filter((now) => {
        const found = before.findIndex((old) => alike(old, now));
        if (found >= 0) fly(now, before.splice(found, 1)[0].box);
        return found < 0;
      });
    }
    for (const now of arriving) if (now.zone !== source) fly(now, from);
    for (const { zone, card, box } of before) {
      if (zone === "discarded") continue;
      const ghost = cardElement(card);
      ghost.classList.add("v-ghost");
      $("felt").append(ghost);
      const home = ghost.getBoundingClientRect();
      const path = { transform: [shift(box, home), shift(to, home)], opacity: [1, 0] };
      ghost.animate(path, timing).onfinish = () => ghost.remove();
    }
  }

  let moving = false;
  function settle() {
    if (!moving) return;  // Asking for the animations makes the browser work out every style.
    for (const animation of document.getAnimations()) animation.finish();
    for (const ghost of document.querySelectorAll(".v-ghost")) ghost.remove();
  }

  // The chart

  function drawing(tag, attributes, ...children) {
    const made = document.createElementNS($("chart").namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function drawChart() {
    const ends = frames.filter((_, n) => n === last || frames[n + 1].isDeal).map(({ table }) => table.scores);
    const top = Math.max(game.target, ...ends.at(-1)), width = 284 / ends.length;
    const x = (round) => 30 + round * width, y = (score) => 110 - (100 * score) / top;
    const links = ends.map((scores, n) => drawing(
      "a", { href: `#round=${n + 1}`, "aria-label": `Round ${n + 1}, which ends ${scores.join(" to ")}` },
      drawing("rect", { x: x(n), y: 2, width, height: 126, rx: 4 }),
      drawing("text", { x: x(n + 0.5), y: 124 }, n % Math.ceil(ends.length / 16) ? "" : n + 1),
    ));
    $("chart").append(...links);
    for (const score of [0, game.target]) {
      $("chart").append(
        drawing("path", { class: "v-rule", d: `M30 ${y(score)}H314` }),
        drawing("text", { x: 14, y: y(score) + 3 }, score),
      );
    }
    const legend = element("p", "v-legend");
    game.bots.forEach((name, seat) => {
      const points = [`30,${y(0)}`, ...ends.map((scores, n) => `${x(n + 1)},${y(scores[seat])}`)];
      const line = (through) => drawing("polyline", { class: `v-line v-line${seat}`, points: through });
      $("chart").append(line(points.join(" ")));
      legend.append(element("span", "", drawing("svg", { viewBox: "0 0 26 8" }, line("0,4 26,4")), element("bdi", "", name)));
    });
    $("chart").after(legend);
    return links;
  }

  // Moving through the game

  function show(index) {
    const to = Math.max(0, Math.min(last, index));
    const adjacent = Math.abs(to - at) === 1 && frames[to].round === frames[at].round;
    const forwards = to > at;
    settle();
    const before = adjacent && !reducedMotion.matches ? cardsInPlace() : null;
    at = to;
    drawTable(frames[at]);
    drawStory(frames[at]);
    moving = before !== null;
    if (moving) moveCards(before, forwards);
  }

  let addressTimer;
  function writeAddress() {
    // Browsers refuse a page that rewrites its address many times a second.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
      const { isDeal, round, step } = frames[at];
      const place = isDeal ? `round=${round}` : `step=${step}`;
      history.replaceState(null, "", `#${place}${view === "all" ? "" : `&view=${view}`}`);
    }, 150);
  }

  function readAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const field = asked.has("step") ? "step" : "round";
    const wanted = Number(asked.get(field)) || 0;
    const index = frames.findIndex((frame) => frame[field] >= wanted);
    const views = [...$("view").options].map((option) => option.value);
    if (views.includes(asked.get("view"))) view = asked.get("view");
    $("view").value = view;
    clearTimeout(addressTimer);
    setPlaying(false);
    show(index < 0 ? last : index);
    if (view !== "all") writeAddress();
  }

  function go(index) {
    setPlaying(false);
    show(index);
    writeAddress();
  }

  function jump(by, isStop) {
    let index = at + by;
    while (index > 0 && index < last && !isStop(frames[index])) index += by;
    go(index);
  }

  const pause = () => STEP_MS / $("speed").value;
  const playIcon = $("play").querySelector("path"), playShape = playIcon.getAttribute("d");

  function setPlaying(playing) {
    clearTimeout(timer);
    timer = playing ? setTimeout(advance, pause() * (frames[at].table.shown ? 2 : 1)) : null;
    playIcon.setAttribute("d", playing ? "M6 5h4v14H6zM14 5h4v14h-4z" : playShape);
    $("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    $("play").title = `${playing ? "Pause" : "Play"} (Space)`;
    // A screen reader cannot keep up with play.
    $("captions").setAttribute("aria-live", playing ? "off" : "polite");
  }

  function advance() {
    show(at === last ? 0 : at + 1);
    writeAddress();
    setPlaying(at < last);
  }

  function choose(select, index) {
    if (!select.options[index]) return;
    select.selectedIndex = index;
    select.dispatchEvent(new Event("change"));
  }

  const actions = {
    "round-back": () => jump(-1, (frame) => frame.isDeal),
    "turn-back": () => jump(-1, (frame) => frame.opensTurn),
    "back": () => go(at - 1),
    "play": () => (timer === null ? advance() : setPlaying(false)),
    "next": () => go(at + 1),
    "turn-next": () => jump(1, (frame) => frame.opensTurn),
    "round-next": () => jump(1, (frame) => frame.isDeal),
  };
  const keys = {
    "ArrowLeft": (event) => actions[event.shiftKey ? "turn-back" : "back"](),
    "ArrowRight": (event) => actions[event.shiftKey ? "turn-next" : "next"](),
    "PageUp": actions["round-back"],
    "PageDown": actions["round-next"],
    "Home": () => go(0),
    "End": () => go(last),
    " ": actions.play,
    "v": () => choose($("view"), ($("view").selectedIndex + 1) % $("view").length),
    "+": () => choose($("speed"), $("speed").selectedIndex + 1),
    "-": () => choose($("speed"), $("speed").selectedIndex - 1),
  };

  function onKey(event) {
    const taken = event.target.closest?.(event.key === " " ? "select, button" : "select");
    if (taken || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key](event);
  }

  let touched = null;
  function onSwipe({ clientX, clientY }) {
    if (!touched) return;
    const across = clientX - touched.clientX, down = clientY - touched.clientY;
    touched = null;
    if (Math.abs(across) > Math.max(40, Math.abs(down))) go(at - Math.sign(across));
  }

  const roundLinks = drawChart();
  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
  $("scrub").max = last;
  $("scrub").addEventListener("input", () => go(Number($("scrub").value)));
  $("speed").addEventListener("change", () => setPlaying(timer !== null));
  $("view").addEventListener("change", () => {
    view = $("view").value;
    show(at);
    writeAddress();
  });
  $("felt").addEventListener("pointerdown", (event) => { touched = event; });
  $("felt").addEventListener("pointerup", onSwipe);
  addEventListener("keydown", onKey);
  addEventListener("hashchange", readAddress);
  $("viewer").classList.add(`v-${game.edition}`, `v-seats${seats.length}`);
  readAddress();
  $("viewer").hidden = false;
})();
