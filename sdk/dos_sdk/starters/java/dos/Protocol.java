package dos;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** The conversation with the referee, one line of JSON to a message. bot.proto describes it. */
public final class Protocol {
    /**
     * Answers each message, until the input ends. With more tables than 1, it plays that many games
     * at once. They share the memory and the clock, and decision.table() tells them apart.
     */
    public static void converse(Player player, int tables) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        Rules rules = null;
        Params params = null;
        for (String line; (line = input.readLine()) != null; ) {
            Json message = Json.parse(line);
            if (message.has("hello")) {
                rules = Rules.read(message.get("hello").get("rules"));
                params = Params.read(message.get("hello").get("params"));
                System.out.println("{\"ready\":{\"tables\":" + tables + "}}");
            } else if (message.has("request")) {
                System.out.println(reply(player, rules, params, message.get("request")));
            }
            System.out.flush();
        }
    }

    private static String reply(Player player, Rules rules, Params params, Json request) {
        long deadline = System.nanoTime() + 1_000_000 * request.get("time_left_ms").number();
        for (Json result : request.get("results").items) {
            player.gameEnded(result.get("table").integer(), Event.readAll(result.get("events")));
        }
        StringBuilder answers = new StringBuilder();
        for (Json json : request.get("decisions").items) {
            long timeLeftMs = Math.max((deadline - System.nanoTime()) / 1_000_000, 0);
            Decision decision = Decision.read(json, rules, params, timeLeftMs);
            answers.append(answers.length() > 0 ? "," : "");
            answers.append("{\"table\":").append(decision.table());
            answers.append(",\"index\":").append(player.choose(decision));
            if (decision.notes().length() > 0) {
                answers.append(",\"note\":").append(Json.quoted(decision.notes()));
            }
            answers.append('}');
        }
        long id = request.get("id").number();
        return "{\"reply\":{\"id\":" + id + ",\"answers\":[" + answers + "]}}";
    }
}
