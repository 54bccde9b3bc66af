// The replay viewer: its address, its controls, and what it says about each step. It knows no rules.
// scripts.py lists the scripts that it builds on.
(async () => {
  "use strict";

  const STEP_MS = 1400;
  const source = JSON.parse($("viewer").dataset.source);
  const { edition, seats, target, options } = source.rules;
  const rules = new Engine.Rules(edition, seats, target, options);
  const asked = () => new URLSearchParams(location.hash.slice(1));

  // The game

  const askedGame = asked().get("game");
  // In a review, an address with no game is that of the review itself.
  const unnamed = source.games ? null : askedGame;
  const asksForAnother = () => !source.game && (asked().get("game") ?? unnamed) !== askedGame;
  addEventListener("hashchange", () => asksForAnother() && location.reload());
  if (source.games && askedGame === null) return;

  // A page that shows the viewer in a frame can then go on to the next game.
  function tellParent(id) {
    if (parent !== window) parent.postMessage({ type: "dos-game-ended", game: Number(id) }, "*");
  }

  let game, frames;
  const framed = parent !== window && asked().get("autoplay") === "1";
  document.body.classList.toggle("v-framed", framed);
  try {
    game = await loadGame(source, askedGame);
    frames = framesOf(rules, game.record);
  } catch (error) {
    const foreseen = error instanceof MissingGame;
    $("missing").hidden = false;
    $("missing").children[0].textContent = foreseen ? error.heading : "This game cannot be shown";
    $("missing").children[1].textContent = foreseen ? error.message : `The browser may be too old. It says: ${error.message}`;
    tellParent(askedGame);
    return;
  }

  const last = frames.length - 1;
  const table = new Table(game.bots, edition);
  const advice = adviceByFrame(frames, game.advice ?? []);
  let at = 0, view = "all", timer = null;

  const sees = (seat) => view === "all" || view === String(seat);
  const against = (names) => names.flatMap((name) => [" ", element("small", "", "against"), " ", element("bdi", "", name)]).slice(3);
  const frameOfForfeit = (seat) => frames.find(({ position }) => position.forfeited.includes(seat));
  const placeOf = ({ isDeal, round, step }) => (isDeal ? `round=${round}` : `step=${step}`);

  // Links, which all keep the view

  function addressOf(place, id = game.id) {
    return `#${[!source.game && `game=${id}`, place, view !== "all" && `view=${view}`].filter(Boolean).join("&")}`;
  }

  function link(place, id, ...children) {
    const made = element("a", "", ...children);
    Object.assign(made.dataset, { place, game: id });
    made.href = addressOf(place, id);
    return made;
  }

  function setView(chosen) {
    view = $("view").value = chosen;
    for (const each of document.querySelectorAll("[data-place]")) {
      each.setAttribute("href", addressOf(each.dataset.place, each.dataset.game));
    }
  }

  // What is the same at every step

  function drawHeading() {
    // A title and a list can hold no <bdi>, so Unicode's marks keep right-to-left names apart.
    const names = game.bots.map((name) => `\u2068${name}\u2069`);
    document.title = `Game ${game.id}: ${names.join(" against ")} · DOS Arena`;
    $("bots").append(...against(game.bots));
    $("game-id").textContent = game.id;
    $("view").append(...names.map((name, seat) => new Option(`Seat ${seat}: ${name}`, seat)));
    for (const { seat, step, reason } of game.record.forfeits) {
      const where = link(placeOf(frameOfForfeit(seat)), game.id, element("bdi", "", game.bots[seat]), ` forfeits after step ${step}`);
      $("heading").append(element("p", "v-forfeit", where, `. ${reason}`));
    }
  }

  async function drawTwins() {
    for (const id of game.twins) {
      const twin = await loadGame(source, id).catch(() => null);  // It may be still to be played.
      if (!twin) continue;
      const step = partingStep(frames, framesOf(rules, twin.record)), place = `step=${step ?? 0}`;
      const open = link(place, id, `Game ${id}: `, ...against(twin.bots));
      open.className = "v-twin";
      const parting = step === null ? ["Every move is the same"] : ["The games part at ", link(place, game.id, `step ${step}`)];
      $("twins").append(element("p", "", open, ". ", ...parting, "."));
      $("twins").hidden = false;
    }
  }

  // One step

  // A note that came with a resignation can be on a step that was never played.
  const notes = new Map();
  for (const [step, text] of game.notes) {
    const played = frames.find((frame) => frame.step === step), frame = played ?? frames[last];
    const seat = played ? played.seat : frame.position.forfeited.at(-1);
    notes.set(frame, [...(notes.get(frame) ?? []), { seat, text }]);
  }

  function noteElement({ seat, text }) {
    return element("p", "v-note", element("small", "", "Note by ", element("bdi", "", game.bots[seat])), element("bdi", "", text));
  }

  function passedOver({ isDeal, seat, passedOver: moves }) {
    const remark = (text) => element("p", "v-quiet", text);
    if (isDeal) return remark("None: the cards have just been dealt.");
    if (!sees(seat)) return remark("Hidden in this view.");
    if (!moves.length) return remark("None: it was the only legal move.");
    const isBetter = (move) => advice.get(at)?.coach === move && advice.get(at).cost > 0;
    return element("ul", "", ...moves.map((move) => element("li", isBetter(move) ? "v-better" : "", ...moveWords(move))));
  }

  function drawStory(frame) {
    const place = `Round ${frame.round} · ${frame.isDeal ? "the deal" : `step ${frame.step} of ${frames[last].step}`}`;
    // Inside a frame, the details would push the result out of sight.
    const told = frame.captions.filter(({ onlyFor, isDetail }) => (onlyFor === null || sees(onlyFor)) && !(framed && isDetail));
    const count = sees(frame.seat) && frame.passedOver.length;
    $("place").textContent = place;
    $("captions").replaceChildren(...told.map(({ words }) => sentenceElement(words, game.bots)));
    const advised = [at + 1, at].filter((index) => advice.has(index) && sees(frames[index].seat)).slice(0, 1);
    $("advice").replaceChildren(...advised.map((index) => adviceElement(advice.get(index), frames[index], index > at)));
    $("notes").replaceChildren(...(notes.get(frame) ?? []).filter(({ seat }) => sees(seat)).map(noteElement));
    $("story").scrollTop = 0;
    $("passed-title").textContent = `Moves passed over${count ? ` (${count})` : ""}`;
    $("passed").replaceChildren(passedOver(frame));
    $("scrub").value = at;
    $("scrub").setAttribute("aria-valuetext", place);
    $("chart").querySelector("[aria-current]")?.removeAttribute("aria-current");
    roundLinks[frame.round - 1].setAttribute("aria-current", "true");
  }

  // Moving through the game

  function show(index) {
    const to = Math.max(0, Math.min(last, index));
    const adjacent = Math.abs(to - at) === 1 && frames[to].round === frames[at].round;
    const motion = adjacent ? { forwards: to > at, duration: Math.min(420, pause() * 0.7) } : null;
    at = to;
    table.draw(frames[at].position, { sees, marked: frames[at].seat, motion });
    drawStory(frames[at]);
  }

  let addressTimer;
  function writeAddress() {
    // Browsers refuse a page that rewrites its address many times a second.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => asksForAnother() || history.replaceState(null, "", addressOf(placeOf(frames[at]))), 150);
  }

  function readAddress() {
    if (asksForAnother()) return;
    const address = asked();
    const key = ["before", "step"].find((each) => address.has(each)) ?? "round";
    const wanted = Number(address.get(key)) || 0;
    const reached = frames.findIndex((frame) => frame[key === "round" ? "round" : "step"] >= wanted);
    const index = key === "before" && reached > 0 ? reached - 1 : reached;
    const offers = (id) => [...$(id).options].some(({ value }) => value === address.get(id));
    // Whoever asks for a view that does not exist did not ask to see every hand.
    setView(offers("view") ? address.get("view") : address.has("view") ? "public" : view);
    if (offers("speed")) $("speed").value = address.get("speed");
    clearTimeout(addressTimer);
    show(index < 0 ? last : index);
    const autoplay = address.get("autoplay") === "1";
    setPlaying(autoplay && at < last);
    if (key === "before") scrollTo(0, 0);  // Such links are in a review, far down its page.
    if (autoplay && at === last) tellParent(game.id);
    if (view !== "all" || (!source.game && !address.has("game"))) writeAddress();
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
    timer = playing ? setTimeout(advance, pause() * (frames[at].position.roundOver ? 2 : 1)) : null;
    playIcon.setAttribute("d", playing ? "M6 5h4v14H6zM14 5h4v14h-4z" : playShape);
    $("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    $("play").title = playing ? "Pause" : "Play";
    // A screen reader cannot keep up with play.
    $("captions").setAttribute("aria-live", playing ? "off" : "polite");
  }

  function advance() {
    show(at === last ? 0 : at + 1);
    writeAddress();
    setPlaying(at < last);
    if (at === last) tellParent(game.id);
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

  // Left to a list, the arrows and the other keys here would change the view, and show a hand.
  function onKey(event) {
    const taken = event.key === " " && event.target.closest?.("select, button");
    if (taken || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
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

  drawHeading();
  const roundLinks = drawChart(game.bots, target, frames);
  for (const [id, action] of Object.entries(actions)) $(id).addEventListener("click", action);
  $("scrub").max = last;
  $("scrub").addEventListener("input", () => go(Number($("scrub").value)));
  markCostlySteps(advice, last);
  $("timeline").addEventListener("click", ({ target }) => target.dataset.frame && go(Number(target.dataset.frame)));
  $("speed").addEventListener("change", () => setPlaying(timer !== null));
  $("view").addEventListener("change", () => {
    setView($("view").value);
    show(at);
    writeAddress();
  });
  $("to-help").addEventListener("click", (event) => {
    event.preventDefault();  // The address keeps the game and the step.
    $("help").scrollIntoView();
  });
  $("felt").addEventListener("pointerdown", (event) => { touched = event; });
  $("felt").addEventListener("pointerup", onSwipe);
  addEventListener("keydown", onKey);
  // A link to a part of the page leaves the game where it is.
  addEventListener("hashchange", () => $(location.hash.slice(1)) || readAddress());
  readAddress();
  $("viewer").hidden = false;
  await drawTwins();
})();
