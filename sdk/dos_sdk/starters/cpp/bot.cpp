// A bot for both editions of DOS. bot.proto and game.proto describe every field.
// Standard output is for the referee, so log to std::cerr.
#include <iostream>
#include <string>

#include "json.hpp"

double worth(const Json& move, const Json& view);

// Returns the index of a move in decision["legal"].
std::size_t choose(const Json& decision) {
    const Json& view = decision["view"];
    const auto& legal = decision["legal"].items;
    std::size_t best = 0;
    for (std::size_t index = 1; index < legal.size(); ++index) {
        if (worth(legal[index], view) > worth(legal[best], view)) best = index;
    }
    return best;
}

double worth(const Json& move, [[maybe_unused]] const Json& view) {
    // Drawing is the last resort, and a call or a catch is better than passing.
    const std::string& kind = move["kind"].text;
    if (kind == "MOVE_KIND_DRAW" || kind == "MOVE_KIND_PASS") return -1;
    // Shed as many cards as possible. Some things to try:
    // - In the first edition, move["colour_match"].is_true() earns a bonus.
    // - Wild cards fit almost anywhere, so they may be worth keeping.
    // - view["hand"] shows what you keep, and view["hand_sizes"] who is about to go out.
    return move["cards"].items.size();
}

// The referee sends one message to a line, and each gets one line back. std::endl flushes it.
int main() {
    std::ios::sync_with_stdio(false);
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        if (message.has("hello")) {
            // Games at once. If you keep notes, keep them by decision["table"].
            std::cout << R"({"ready":{"tables":32}})" << std::endl;
        } else if (message.has("request")) {
            const Json& request = message["request"];
            std::string answers;
            for (const Json& decision : request["decisions"].items) {
                if (!answers.empty()) answers += ",";
                answers += R"({"table":)" + std::to_string(decision["table"].number());
                answers += R"(,"index":)" + std::to_string(choose(decision)) + "}";
            }
            std::cout << R"({"reply":{"id":)" << request["id"].number();
            std::cout << R"(,"answers":[)" << answers << "]}}" << std::endl;
        }
    }
}
