// Finds a game's record: in the page itself, or in one of the pieces that game_pieces.py writes.
"use strict";

// It has a heading and a sentence for the reader.
class MissingGame extends Error {
  constructor(heading, sentence) {
    super(sentence);
    this.heading = heading;
  }
}

const received = { names: {}, games: {} };

// Each piece is a script that calls this.
function receiveGames({ names, games }) {
  Object.assign(received.names, names);
  Object.assign(received.games, games);
}

async function unpackRecord([key, moves, ...forfeits]) {
  const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const inflated = new Response(bytesOf(moves)).body.pipeThrough(new DecompressionStream("deflate-raw"));
  return {
    key: bytesOf(key),
    picks: Array.from(await new Response(inflated).text(), (letter) => letter.codePointAt(0)),
    forfeits: forfeits.map(([seat, step, reason]) => ({ seat, step, reason })),
  };
}

// Gives whether it arrived.
function loadPiece(source, number) {
  const script = document.createElement("script");
  const piece = Math.floor((number - 1) / source.gamesAPiece);
  script.src = `${source.folder}/${Math.floor(piece / source.piecesAFolder)}/${piece}.js`;
  return new Promise((resolve) => {
    script.onload = () => resolve(true);
    script.onerror = () => resolve(false);
    document.head.append(script);
  });
}

// Gives {id, bots, record, twins, notes}, and in a review `advice`. `source` is what the page says about its games.
async function loadGame(source, id) {
  const inPage = source.game ?? (Object.hasOwn(source.games ?? {}, id) && source.games[id]);
  if (inPage) return { ...inPage, twins: [], record: await unpackRecord(inPage.record) };
  if (source.games) throw new MissingGame("That game is not here", "A review has only the games of its examples.");
  if (!/^[1-9]\d{0,14}$/.test(id ?? "")) {
    throw new MissingGame("No game is named", "The address should end in a game's number, as in #game=1.");
  }
  const number = Number(id);
  if (source.expired || number <= source.expiredThrough) {
    throw new MissingGame(`Game ${id} has expired`, "Old games are deleted to save room. Its result still counts in the standings.");
  }
  if (source.closedAfter !== null && number > source.closedAfter) {
    throw new MissingGame(`Game ${id} is not open yet`, "The games are shown when the tournament ends, because other bots are still to play these deals.");
  }
  const arrived = number in received.games || (await loadPiece(source, number));
  const row = received.games[number];
  if (row === null) {
    throw new MissingGame(`Game ${id} has been withdrawn`, "One of its bots was removed, so the game no longer counts.");
  }
  if (!row) {
    const why = source.ladder ? "A ladder's game is shown soon after its batch ends, and never if the batch is abandoned." : "No game with that number has been played.";
    throw new MissingGame(`Game ${id} was not found`, arrived ? why : `${why} If you know that it exists, check your connection and reload the page.`);
  }
  const [entries, twins, ...record] = row;
  return {
    id,
    bots: entries.map((entry) => received.names[entry]),
    record: await unpackRecord(record),
    twins: twins.map((offset) => String(number + offset)),
    notes: [],
  };
}
