#include "verify/words.hpp"

#include <algorithm>

namespace timewarp::detail {

Sides sides_of(const Desync& desync) {
    switch (desync.against) {
    case Desync::Against::first_run: return {"replay", "first run"};
    case Desync::Against::peer:
        return {"here", desync.player < 0 ? "peer" : "player " + std::to_string(desync.player)};
    case Desync::Against::recording: return {"playback", "recording"};
    case Desync::Against::server: return {"here", "server"};
    }
    return {"ours", "theirs"};
}

std::string headline_of(const Desync& desync) {
    const Frame first = desync.mismatches.empty() ? desync.compared_frame : desync.mismatches.front().frame;
    const bool named = desync.against == Desync::Against::peer && desync.player >= 0;
    return "Desync with " + std::string(named ? "" : "the ") + sides_of(desync).theirs + " in frame " +
           std::to_string(first) + ", found at frame " + std::to_string(desync.frame) + ".";
}

std::string why_no_differences(const Desync& desync) {
    if (desync.compared_frame < 0) return "The other state is not to hand, so no field can be named.";
    return "The states of frame " + std::to_string(desync.compared_frame) +
           " are the same. Either the difference passed, or the two builds checksum a type differently.";
}

std::string path_of(std::string_view type, std::string_view field) {
    std::string path(type);
    if (!field.empty() && !field.starts_with('[')) path += '.';
    return path.append(field);
}

std::string hexadecimal(std::uint64_t number) {
    std::string digits(16, '0');
    for (std::size_t i = digits.size(); i-- > 0; number >>= 4) digits[i] = "0123456789abcdef"[number % 16];
    return digits;
}

std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char code) { return code < 0x20 || code == 0x7F; }, '?');
    return text;
}

} // namespace timewarp::detail
