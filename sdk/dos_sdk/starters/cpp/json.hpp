// Just enough JSON to read the referee, whose lines are always well formed.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

struct Json {
    std::string text;               // A string, or how a number, true, false or null is written.
    std::vector<Json> items;        // The values of a list or an object.
    std::vector<std::string> keys;  // Of an object, one for each item.

    long long number() const { return std::stoll(text); }
    bool is_true() const { return text == "true"; }

    bool has(const std::string& key) const {
        return std::find(keys.begin(), keys.end(), key) != keys.end();
    }

    // An absent field is empty.
    const Json& operator[](const std::string& key) const {
        static const Json absent{};
        const auto found = std::find(keys.begin(), keys.end(), key);
        return found == keys.end() ? absent : items[found - keys.begin()];
    }

    static Json parse(const std::string& line) {
        const char* at = line.c_str();
        return read(at);
    }

private:
    // In well-formed JSON, commas and colons say no more than spaces do.
    static char peek(const char*& at) {
        at += std::strspn(at, " \t\r\n,:");
        return *at;
    }

    static Json read(const char*& at) {
        Json value;
        const char first = peek(at);
        if (first == '{' || first == '[') {
            for (++at; peek(at) && *at != '}' && *at != ']';) {
                if (first == '{') value.keys.push_back(read(at).text);
                value.items.push_back(read(at));
            }
            if (*at) ++at;
        } else if (first == '"') {
            // Escapes stay as they are written. No card or move has one.
            const char* start = ++at;
            while (*at && *at != '"') at += at[0] == '\\' && at[1] ? 2 : 1;
            value.text.assign(start, at);
            if (*at) ++at;
        } else {
            value.text.assign(at, std::strcspn(at, " \t\r\n,]}"));
            at += value.text.size();
        }
        return value;
    }
};
