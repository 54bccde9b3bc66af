// What a review says about some steps of a game. Other pages' games have no advice.
"use strict";

// The advice by the index of its step's frame.
function adviceByFrame(frames, advice) {
  return new Map(advice.map((each) => [frames.findIndex(({ step }) => step === each.step), each]));
}

// A mark above the timeline for each costly step, as tall as its cost.
function markCostlySteps(advice, lastFrame) {
  const costly = [...advice].filter(([, { cost }]) => cost > 0);
  const most = Math.max(...costly.map(([, { cost }]) => cost));
  for (const [index, { step, cost, verdict }] of costly) {
    const mark = element("i", "v-mark");
    Object.assign(mark, { title: `Step ${step}. ${verdict}`, ariaHidden: "true" });
    mark.dataset.frame = index - 1;
    mark.style.setProperty("--at", (index - 1) / lastFrame);
    mark.style.setProperty("--size", cost / most);
    $("timeline").append(mark);
  }
}

// `frame` is that of the step, which `isNext` if the table is shown as it was before.
function adviceElement({ step, cost, plan, verdict }, frame, isNext) {
  const line = (label, moves, isBetter) => element("span", isBetter ? "v-better" : "", label, ...moveWords(moves));
  return element(
    "p", "v-note",
    element("small", "", isNext ? `Next, at step ${step}` : "At this step"),
    line("It chose: ", frame.move, cost < 0),
    line("The coach: ", plan, cost > 0),
    element("span", "", verdict),
  );
}
