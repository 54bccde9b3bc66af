// A bot for both editions of DOS. bot.proto and game.proto describe every field.
// Standard output is for the referee, so log to System.err.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.StringJoiner;

public class Bot {
    // Returns the index of a move in decision.get("legal").
    static int choose(Json decision) {
        Json view = decision.get("view");
        List<Json> legal = decision.get("legal").items;
        int best = 0;
        for (int index = 1; index < legal.size(); index++) {
            if (worth(legal.get(index), view) > worth(legal.get(best), view)) best = index;
        }
        return best;
    }

    static double worth(Json move, Json view) {
        // Drawing is the last resort, and a call or a catch is better than passing.
        String kind = move.get("kind").text;
        if (kind.equals("MOVE_KIND_DRAW") || kind.equals("MOVE_KIND_PASS")) return -1;
        // Shed as many cards as possible. Some things to try:
        // - In the first edition, move.get("colour_match").isTrue() earns a bonus.
        // - Wild cards fit almost anywhere, so they may be worth keeping.
        // - The view's "hand" shows what you keep, and its "hand_sizes" who is about to go out.
        return move.get("cards").items.size();
    }

    // The referee sends one message to a line, and each gets one line back.
    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            Json message = Json.parse(line);
            if (message.has("hello")) {
                // Games at once. If you keep notes, keep them by decision.get("table").
                System.out.println("{\"ready\":{\"tables\":32}}");
            } else if (message.has("request")) {
                Json request = message.get("request");
                StringJoiner answers = new StringJoiner(",", "[", "]");
                for (Json decision : request.get("decisions").items) {
                    long table = decision.get("table").number();
                    answers.add("{\"table\":" + table + ",\"index\":" + choose(decision) + "}");
                }
                long id = request.get("id").number();
                System.out.println("{\"reply\":{\"id\":" + id + ",\"answers\":" + answers + "}}");
            }
            System.out.flush();
        }
    }
}
