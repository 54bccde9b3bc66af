// Just enough JSON to read the referee, whose lines are always well formed.
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

final class Json {
    String text = ""; // A string, or how a number, true, false or null is written.
    final List<Json> items = new ArrayList<>(); // Of a list.
    private final Map<String, Json> fields = new HashMap<>(); // Of an object.

    long number() {
        return Long.parseLong(text);
    }

    boolean isTrue() {
        return text.equals("true");
    }

    boolean has(String key) {
        return fields.containsKey(key);
    }

    // An absent field is empty.
    Json get(String key) {
        return has(key) ? fields.get(key) : new Json();
    }

    static Json parse(String line) {
        return new Reader(line).read();
    }

    private static final class Reader {
        private final String line;
        private int at = 0;

        Reader(String line) {
            this.line = line;
        }

        // In well-formed JSON, commas and colons say no more than spaces do.
        char peek() {
            while (" \t\r\n,:".indexOf(line.charAt(at)) >= 0) at++;
            return line.charAt(at);
        }

        Json read() {
            Json value = new Json();
            char first = peek();
            int start = at++;
            if (first == '{') {
                while (peek() != '}') value.fields.put(read().text, read());
                at++;
            } else if (first == '[') {
                while (peek() != ']') value.items.add(read());
                at++;
            } else if (first == '"') {
                // Escapes stay as they are written. No card or move has one.
                while (line.charAt(at) != '"') at += line.charAt(at) == '\\' ? 2 : 1;
                value.text = line.substring(start + 1, at++);
            } else {
                while (" \t\r\n,]}".indexOf(line.charAt(at)) < 0) at++;
                value.text = line.substring(start, at);
            }
            return value;
        }
    }
}
