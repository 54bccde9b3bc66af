// The conversation with the referee. It sends one message to a line, and each gets one line back.
#pragma once

#include <algorithm>
#include <ctime>
#include <iostream>

#include "messages.hpp"
#include "notes.hpp"
#include "params.hpp"

namespace dos {

inline std::size_t index_of(const Move& move, const Moves& legal) {
    for (std::size_t index = 0; index < legal.size(); ++index) {
        if (legal[index] == move) return index;
    }
    throw std::logic_error("The bot chose " + move.notation() + ", which is not in view.legal.");
}

// Asks `choose(view)` for each move, until the input ends. With more `tables`, it plays that many
// games at once. They share the memory and the clock, and `view.table` tells them apart.
template <class Choose>
void answer_referee(Choose choose, int tables = 1) {
    std::ios::sync_with_stdio(false);
    JsonReader reader;
    Rules rules;
    std::vector<View> views(tables);
    for (std::string line; std::getline(std::cin, line);) {
        const Json& message = reader.read(line);
        if (message.has("hello")) {
            rules = read_rules(message["hello"]["rules"]);
            for (const Json& param : message["hello"]["params"]) {
                for (const Json& value : param) params[std::string(param.key)] = value.string();
            }
            std::cout << R"({"ready":{"tables":)" << tables << "}}" << std::endl;
        } else if (message.has("request")) {
            const Json& request = message["request"];
            const std::clock_t asked_at = tables > 1 ? std::clock() : 0;  // It is a system call.
            std::string answers;
            for (const Json& decision : request["decisions"]) {
                View& view = views.at(decision["table"].number());
                read_decision(decision, rules, view);
                view.time_left_ms = request["time_left_ms"].number();
                if (!answers.empty()) {  // The request's earlier decisions have taken some.
                    const int spent_ms = 1000.0 * (std::clock() - asked_at) / CLOCKS_PER_SEC;
                    view.time_left_ms = std::max(view.time_left_ms - spent_ms, 0);
                    answers += ",";
                }
                answers += R"({"table":)" + std::to_string(view.table);
                answers += R"(,"index":)" + std::to_string(index_of(choose(view), view.legal));
                if (!pending_note.empty()) answers += R"(,"note":)" + take_note();
                answers += "}";
            }
            std::cout << R"({"reply":{"id":)" << request["id"].number();
            std::cout << R"(,"answers":[)" << answers << "]}}" << std::endl;  // This flushes it.
        }
    }
}

}  // namespace dos
