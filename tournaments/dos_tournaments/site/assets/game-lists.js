// Turns each list of games into links when it is opened. A long one comes in parts.
"use strict";

(() => {
  const AT_ONCE = 200;

  function part(list, tag, properties) {
    const made = list.querySelector(`:scope > ${tag}`) ?? list.appendChild(Object.assign(document.createElement(tag), properties));
    made.dataset.kept = ""; // live.js leaves it in place.
    return made;
  }

  // Adds the games that an open list lacks, up to its first part or `more` beyond. Gives the first.
  function fill(list, more = 0) {
    if (!list.open) return undefined;
    const links = part(list, "p");
    const button = part(list, "button", { type: "button", className: "action", onclick: () => fill(list, AT_ONCE).focus() });
    const shown = new Set([...links.children].map((link) => Number(link.textContent)));
    let number = 0;
    const missing = list.dataset.gaps.split(" ").map((gap) => (number += Number(gap))).filter((game) => !shown.has(game));
    const added = missing.splice(0, Math.max(AT_ONCE - shown.size, more)).map((game) =>
      Object.assign(document.createElement("a"), { href: `replay.html#game=${game}`, textContent: game }));
    links.append(...added);
    button.textContent = `Show ${Math.min(missing.length, AT_ONCE)} more`;
    button.hidden = !missing.length;
    return added[0];
  }

  const lists = () => [...document.querySelectorAll(".game-list")];
  const fillAll = () => lists().forEach((list) => fill(list));
  for (const list of lists()) list.open ||= location.hash === `#${list.id}`;
  document.addEventListener("toggle", fillAll, { capture: true });
  addEventListener("dos-renewed", fillAll);
  fillAll();
})();
