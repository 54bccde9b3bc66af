// The conversation with the referee, which bot.proto describes. Each line gets one line back.
import { createInterface } from "node:readline";

import { Random } from "./engine/index.mjs";
import { readEvent, readParams, readRules, readView } from "./messages.mjs";

/** @typedef {import("./engine/index.mjs").Move} Move */
/** @typedef {import("./engine/index.mjs").View} View */

const LONGEST_NOTE = 1000;

/** What the bot keeps for one game. */
export class Table {
  #note = "";

  /** @param {number} seed @param {Record<string, any>} params */
  constructor(seed, params) {
    /** The values under [params] in bot.toml, or after an @ as in `dos run mybot@wild=0.6 ...`. */
    this.params = params;
    /** Take all chance from this, and the game can be played again. */
    this.random = new Random(seed);
    /** Yours to fill. */
    this.memory = {};
    /** The events since your last decision. @type {import("./engine/events.mjs").GameEvent[]} */
    this.events = [];
    /** This round's events. @type {import("./engine/events.mjs").GameEvent[]} */
    this.history = [];
    /** What is left on your clock, as this decision begins. */
    this.timeLeftMs = Infinity;
  }

  /** Adds a line to the note on this decision. No other team sees it. */
  note(text) {
    if (this.#note.length < LONGEST_NOTE) this.#note += this.#note ? `\n${text}` : `${text}`;
  }

  /** The note so far, if there is one. The next one starts empty. */
  takeNote() {
    const note = this.#note.slice(0, LONGEST_NOTE);
    this.#note = "";
    return note || undefined;
  }
}

/**
 * Plays until the input ends.
 * @param {(view: View, table: Table) => Move} choose
 * @param {number} [gamesAtOnce] For experts. The games share the memory and the clock.
 */
export async function playWith(choose, gamesAtOnce = 1) {
  let rules, params;
  /** @type {Table[]} */
  const tables = [];
  for await (const line of createInterface({ input: process.stdin })) {
    const started = performance.now();
    const { hello, request } = JSON.parse(line);
    if (hello) {
      rules = readRules(hello.rules);
      params = readParams(hello.params);
      send({ ready: { tables: gamesAtOnce } });
    } else if (request) {
      const answers = request.decisions.map((decision) => {
        if (decision.new_game) tables[decision.table] = new Table(decision.seed, params);
        const table = tables[decision.table];
        table.events = decision.events.map(readEvent);
        for (const event of table.events) {
          if (event.kind === "round_started") table.history = [];
          table.history.push(event);
        }
        table.timeLeftMs = request.time_left_ms - (performance.now() - started);
        const view = readView(decision, rules, [...table.history]);
        const { index, resign } = answer(choose, view, table);
        return { table: decision.table, index, resign, note: table.takeNote() };
      });
      send({ reply: { id: request.id, answers } });
    }
  }
}

/** A mistake in `choose` gives up one game, and not all that are being played. */
function answer(choose, view, table) {
  const legal = [...view.legal]; // `choose` may sort the view's own list.
  try {
    const move = choose(view, table);
    if (legal.includes(move)) return { index: legal.indexOf(move) };
    console.error(`choose returned ${move}, but must return one of: ${legal.join(", ")}.`);
    return { resign: { cause: "RESIGN_CAUSE_ILLEGAL_MOVE" } };
  } catch (error) {
    console.error(error);
    return { resign: { cause: "RESIGN_CAUSE_ERROR" } };
  }
}

function send(message) {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}
