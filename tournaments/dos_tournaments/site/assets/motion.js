// Each card flies from where a card like it was a moment ago.
"use strict";

function cardsInPlace(zones) {
  return Object.entries(zones).flatMap(([zone, cards]) =>
    [...$(zone).children].map((node, n) => (
      { zone, node, card: cards[n].split(":")[0], box: node.getBoundingClientRect() }
    )),
  );
}

let moving = false;

function moveCards(before, arriving, forwards, duration) {
  moving = true;
  const timing = { duration, easing: "cubic-bezier(.2,.7,.2,1)" };
  const shift = (from, to) => `translate(${from.left - to.left}px,${from.top - to.top}px)`;
  const fly = ({ node, box }, from) => {
    if (from.left !== box.left || from.top !== box.top) node.animate({ transform: [shift(from, box), "none"] }, timing);
  };
  const [source, sink] = forwards ? ["stock", "discarded"] : ["discarded", "stock"];
  const sameZone = (old, now) => old.zone === now.zone && old.card === now.card;
  const sameCard = (old, now) => old.card === now.card && !(forwards && old.zone === "discarded");
  const turnedOver = (old, now) => (forwards ? old : now).card === FACE_DOWN;
  const [from, to] = [source, sink].map((id) => $(id).getBoundingClientRect());
  for (const alike of [sameZone, sameCard, turnedOver]) {
    arriving = arriving.filter((now) => {
      const origin = before.findIndex((old) => alike(old, now));
      if (origin >= 0) fly(now, before.splice(origin, 1)[0].box);
      return origin < 0;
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

function settle() {
  if (!moving) return;  // Asking for the animations makes the browser work out every style.
  moving = false;
  for (const animation of document.getAnimations()) animation.finish();
  for (const ghost of document.querySelectorAll(".v-ghost")) ghost.remove();
}
