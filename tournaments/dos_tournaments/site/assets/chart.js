// The scores over the rounds.
"use strict";

function drawing(tag, attributes, ...children) {
  const made = document.createElementNS($("chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Gives the link to each round. The viewer makes an address of its `data-place`.
function drawChart(names, target, frames) {
  const last = frames.length - 1;
  const ends = frames.filter((_, n) => n === last || frames[n + 1].isDeal).map(({ position }) => position.scores);
  const top = Math.max(target, ...ends.at(-1)), width = 284 / ends.length;
  const x = (round) => 30 + round * width, y = (score) => 110 - (100 * score) / top;
  const links = ends.map((scores, n) => drawing(
    "a", { "data-place": `round=${n + 1}`, "aria-label": `Round ${n + 1}, which ends ${scores.join(" to ")}` },
    drawing("rect", { x: x(n), y: 2, width, height: 126, rx: 4 }),
    drawing("text", { x: x(n + 0.5), y: 124 }, n % Math.ceil(ends.length / 16) ? "" : n + 1),
  ));
  $("chart").append(...links);
  // The label of a tiny target, such as the 1 of a single round, would lie on that of 0.
  for (const score of [0, target > top / 10 ? target : top]) {
    $("chart").append(
      drawing("path", { class: "v-rule", d: `M30 ${y(score)}H314` }),
      drawing("text", { x: 14, y: y(score) + 3 }, score),
    );
  }
  const legend = element("p", "v-legend");
  names.forEach((name, seat) => {
    const points = [`30,${y(0)}`, ...ends.map((scores, n) => `${x(n + 1)},${y(scores[seat])}`)];
    const line = (through) => drawing("polyline", { class: `v-line v-line${seat}`, points: through });
    $("chart").append(line(points.join(" ")));
    legend.append(element("span", "", drawing("svg", { viewBox: "0 0 26 8" }, line("0,4 26,4")), element("bdi", "", name)));
  });
  $("chart").after(legend);
  return links;
}
