// The projector's show. It plays notable games beside the standings, and reveals a final from last
// place to first, or a bracket match by match. live.js renews the page, and then it is drawn again.
"use strict";

(() => {
  const PAGE_MS = 9000, WINNER_MS = 60000, BETWEEN_GAMES_MS = 5000;
  const PLACE_MS = 1500, PODIUM_MS = 5000, PODIUM = 3, GAME_MS = 120000;
  const $ = (id) => document.getElementById(id);
  let final, revealed, timer, playing, game, revealedAt = -Infinity;
  const played = new Set();

  if (isCopy) return;

  // The reveal

  const rankOf = (row) => Number(row.dataset.rank) || Number.MAX_SAFE_INTEGER;
  const lastToFirst = () => [...$("board").querySelectorAll("tbody tr")].sort((a, b) => rankOf(a) - rankOf(b)).reverse();
  // A match has two steps: the link to its game, and then its result.
  const inBracket = () => [...$("board").querySelectorAll("[data-step]")].sort((a, b) => a.dataset.step - b.dataset.step);
  const steps = () => (inBracket().length ? inBracket() : lastToFirst());
  const stillHidden = () => (final ? steps().slice(revealed) : []);

  function draw() {
    if (final !== $("board").dataset.final) {
      [final, revealed] = [$("board").dataset.final, 0];
      stop();
    }
    steps().forEach((step, n) => step.classList.toggle("revealed", n < revealed));
    for (const side of $("board").querySelectorAll("[data-after]")) side.classList.toggle("revealed", side.dataset.after < revealed);
    const revealing = stillHidden().length > 0, match = revealing ? steps()[revealed - 1]?.closest(".match") : undefined;
    for (const each of $("board").querySelectorAll(".match")) each.classList.toggle("current", each === match);
    document.body.classList.toggle("all-revealed", !revealing);
    const hasJustEnded = !revealing && !$("reveal").hidden;
    $("reveal").hidden = !revealing;
    $("start").textContent = timer ? "Pause" : revealed ? "Go on" : "Reveal the results";
    const link = match?.querySelector("a");
    if (revealing && link?.href !== playing) showGame(link);
    else if (!revealing && (hasJustEnded || !playlist().some((link) => folderOf(link.href) === folderOf(playing)))) nextGame();
  }

  function stop() {
    clearTimeout(timer);
    timer = undefined;
  }

  function reveal(places) {
    const row = stillHidden().slice(0, places).at(-1);
    revealed += places;
    revealedAt = Date.now();
    draw();
    const top = (row?.closest(".match") ?? row)?.getBoundingClientRect().top;
    if (row) $("board").scrollBy({ top: top - innerHeight / 2, behavior: "smooth" });
  }

  function revealInTurn() {
    const [next, ...later] = stillHidden();
    const pause = next?.href ? GAME_MS : later.length <= PODIUM || inBracket().length ? PODIUM_MS : PLACE_MS;
    clearTimeout(timer);
    timer = later.length ? setTimeout(revealInTurn, pause) : undefined;
    reveal(1);
  }

  $("start").onclick = () => (timer ? (stop(), draw()) : revealInTurn());
  $("step").onclick = () => (stop(), reveal(1));
  $("all").onclick = () => (stop(), reveal(stillHidden().length));
  addEventListener("keydown", (event) => {
    const button = { " ": "start", ArrowRight: "step", PageDown: "step", End: "all" }[event.key];
    if (!button || $("reveal").hidden || (event.key === " " && event.target.closest("button"))) return;
    event.preventDefault();
    $(button).click();
  });

  // The games

  const playlist = () => [...document.querySelectorAll("#playlist a")];
  const folderOf = (address) => address?.split("#")[0];

  function showGame(link) {
    game?.remove();
    [playing, game] = [link?.href, undefined];
    $("stage").hidden = !link;
    if (!link) return;
    played.add(playing);
    $("why").textContent = link.dataset.caption ?? link.textContent;
    game = Object.assign(document.createElement("iframe"), { title: "A game", src: `${playing}&autoplay=1&speed=2` });
    $("stage").append(game);
  }

  function nextGame() {
    if (playlist().every((link) => played.has(link.href))) played.clear();
    showGame(playlist().find((link) => !played.has(link.href)));
  }

  addEventListener("message", ({ source, data }) => {
    const ended = game;
    if (source !== ended?.contentWindow || data?.type !== "dos-game-ended") return;
    if (!stillHidden().length) setTimeout(() => game === ended && nextGame(), BETWEEN_GAMES_MS);
    else if (timer && steps()[revealed - 1]?.href) revealInTurn();
  });

  // Standings that are longer than the screen take turns, once the winner has had a minute.
  setInterval(() => {
    const board = $("board"), atEnd = board.scrollTop + board.clientHeight >= board.scrollHeight - 2;
    if (stillHidden().length || Date.now() - revealedAt < WINNER_MS) return;
    board.scrollTo({ top: atEnd ? 0 : board.scrollTop + 0.8 * board.clientHeight, behavior: "smooth" });
  }, PAGE_MS);

  addEventListener("dos-renewed", draw);
  draw();
})();
