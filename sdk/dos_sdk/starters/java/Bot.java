// A bot for both editions of DOS. The folder dos/ has the cards, moves and views.
// Standard output is for the referee, so log to System.err.
import dos.*;
import java.io.IOException;
import java.util.List;

public class Bot implements Player {
    // Returns the index of a move in decision.legal().
    // - decision.note("text") leaves a remark on this decision, for `dos replay show`.
    // - decision.params().number("wild") reads a value from [params] in bot.toml.
    @Override
    public int choose(Decision decision) {
        View view = decision.view();
        List<Move> legal = decision.legal();
        int best = 0;
        for (int index = 1; index < legal.size(); index++) {
            if (worth(legal.get(index), view) > worth(legal.get(best), view)) best = index;
        }
        return best;
    }

    static double worth(Move move, View view) {
        // Drawing is the last resort, and a call or a catch is better than passing.
        if (move.kind() == Move.Kind.DRAW || move.kind() == Move.Kind.PASS) return -1;
        // Shed as many cards as possible. Some things to try:
        // - In the first edition, move.colourMatch() earns a bonus.
        // - Wild cards fit almost anywhere, so they may be worth keeping.
        // - view.hand() shows what you keep, and view.handSizes() who is about to go out.
        return move.cards().size();
    }

    public static void main(String[] arguments) throws IOException {
        Protocol.converse(new Bot(), 1); // One game at a time. decision.newGame() marks each start.
    }
}
