package dos;

import java.util.List;

/** A step with two or more legal moves. */
public record Decision(
        Rules rules,
        Params params,
        long timeLeftMs, // On your clock, as this decision begins.
        int table,
        boolean newGame,
        long seed, // For your random choices, so that a game can be played again.
        View view,
        List<Event> events, // All since your last decision at this table.
        List<Move> legal,
        StringBuilder notes) {
    static final int LONGEST_NOTE = 1000;

    /** Adds a line to the note on this decision. No other team sees it. */
    public void note(Object text) {
        if (notes.length() > 0) notes.append('\n');
        notes.append(text);
        notes.setLength(Math.min(notes.length(), LONGEST_NOTE));
    }

    static Decision read(Json json, Rules rules, Params params, long timeLeftMs) {
        return new Decision(
                rules,
                params,
                timeLeftMs,
                json.get("table").integer(),
                json.get("new_game").isTrue(),
                json.get("seed").number(),
                View.read(json.get("view")),
                Event.readAll(json.get("events")),
                json.get("legal").list(Move::read),
                new StringBuilder());
    }
}
