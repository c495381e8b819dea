#include "base/files.hpp"

#include <timewarp/net/link_trace.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace timewarp {
namespace {

constexpr std::chrono::milliseconds longest_trace = std::chrono::hours(24);

constexpr std::string_view digit_characters = "0123456789";

constexpr std::string_view padding = " \t,;|\"'";

bool is_small_letter(char c) {
    return c >= 'a' && c <= 'z';
}

bool starts_with_number(std::string_view text) {
    const std::size_t first = text.find_first_not_of("+-.");
    return first != text.npos && text[first] >= '0' && text[first] <= '9';
}

/// What a spreadsheet puts in the place of a number starts like a comment, and must not vanish as one. Each
/// language has its own, such as #DIV/0!, #NOM? and #NV, but all are one word in capitals.
bool is_error(std::string_view text) {
    const std::string_view word = text.substr(0, text.find_first_of(padding));
    if (word.size() < 2 || word[0] != '#' || std::ranges::any_of(word, is_small_letter)) return false;
    const bool lettered = (word[1] >= 'A' && word[1] <= 'Z') || (word[1] & 0x80) != 0;
    const std::size_t next = text.find_first_not_of(padding, word.size());
    const bool alone = next == text.npos || text[next] == '#'; // Or with nothing but a comment.
    const bool new_column = text.find_first_not_of(' ', word.size()) < next;
    const bool in_row = !alone && new_column && starts_with_number(text.substr(next));
    return lettered && (alone || in_row || word.ends_with('!') || word.ends_with('?') || word == "#N/A");
}

/// The line without its comment, or the spaces, quotes and empty columns around its value.
std::string_view value_in(std::string_view line) {
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(padding)));
    if (!is_error(line)) line = line.substr(0, line.find('#'));
    return line.substr(0, line.find_last_not_of(padding) + 1);
}

/// A first timestamp that is spoilt, or in full-width digits, must not pass for a title and vanish.
bool is_title(std::string_view value) {
    std::string word(value.substr(std::min(value.size(), value.find_first_not_of("+-."))));
    for (char& c : word) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (word == "nan" || word == "inf" || word == "infinity" || word == "n/a") return false;
    if (word.starts_with("err:") || is_error(value)) return false;
    constexpr std::size_t longest_sign = 3; // As in (5), ~5, or 5 after a typographic minus.
    if (word.find_first_of(digit_characters) <= longest_sign && std::ranges::none_of(word, is_small_letter))
        return false;
    const std::size_t space = value.find(' ');
    if (space != value.npos && value.find_first_not_of(digit_characters, space + 1) == value.npos)
        return false;
    const bool full_width = word >= "\xef\xbc\x90" && word < "\xef\xbc\x9a";
    return !full_width && (word.empty() || word.front() < '0' || word.front() > '9');
}

/// Three zeros after a point are left alone, since they may be a thousand.
std::string_view without_zero_fraction(std::string_view value) {
    for (const std::string_view fraction : {".0", ".00"}) {
        if (value.ends_with(fraction)) return value.substr(0, value.size() - fraction.size());
    }
    return value;
}

/// Writes out a whole number that has an exponent, as 1.041e+03 has. Anything else comes back as it is.
std::string without_exponent(std::string_view value) {
    const std::size_t mark = value.find_first_of("eE");
    if (mark == value.npos || value.find_first_of(digit_characters) != 0) return std::string(value);
    const std::string_view power = value.substr(mark + (value.substr(mark + 1).starts_with('+') ? 2 : 1));
    std::uint8_t places = 0;
    const char* const end = power.data() + power.size();
    const auto [stop, error] = std::from_chars(end - power.size(), end, places);
    if (error != std::errc{} || stop != end) return std::string(value);

    const std::size_t point = std::min(mark, value.find_first_of(".,"));
    std::string fraction(value.substr(0, mark).substr(std::min(mark, point + 1)));
    if (fraction.find_first_not_of('0', places) != fraction.npos) return std::string(value);
    fraction.resize(places, '0');
    return std::string(value.substr(0, point)).append(fraction);
}

Result<Duration> parse_timestamp(std::string_view value, Duration previous) {
    const std::string digits = without_exponent(without_zero_fraction(value));
    const char* const end = digits.data() + digits.size();
    std::uint64_t count = 0;
    const auto [stop, error] = std::from_chars(end - digits.size(), end, count);
    if (error == std::errc::invalid_argument || stop != end) {
        return Failure{"is not one whole number of milliseconds; write one a line, in digits alone, and "
                       "start any other line with # and a space"};
    }
    if (error != std::errc{} || count > static_cast<std::uint64_t>(longest_trace.count())) {
        return Failure{"is over 24 hours; count milliseconds from the start of the trace"};
    }
    const Duration stamp = std::chrono::milliseconds(count);
    if (stamp < previous) return Failure{"is earlier than the timestamp before it; sort the lines"};
    return stamp;
}

std::string quoted_excerpt(std::string_view value) {
    std::string excerpt(value.substr(0, 40));
    std::ranges::replace_if(excerpt, [](char c) { return c < ' ' || c > '~'; }, '?');
    return '"' + excerpt + '"';
}

} // namespace

Result<LinkTrace> LinkTrace::parse(std::string_view text) {
    if (text.size() > max_text_bytes)
        return Failure{"longer than " + std::to_string(max_text_bytes) + " bytes"};
    const std::string plain = detail::as_plain_text(text);

    std::vector<Duration> slots;
    std::string_view rest = plain;
    for (std::size_t line = 1; !rest.empty(); ++line) {
        const std::size_t length = std::min(rest.find('\n'), rest.size());
        const std::string_view value = value_in(rest.substr(0, length));
        rest.remove_prefix(std::min(length + 1, rest.size()));
        if (value.empty() || (slots.empty() && is_title(value))) continue;

        const auto stamp = parse_timestamp(value, slots.empty() ? Duration{} : slots.back());
        if (!stamp) {
            return Failure{"line " + std::to_string(line) + ": " + quoted_excerpt(value) + " " +
                           stamp.error()};
        }
        slots.push_back(*stamp);
    }
    if (slots.empty()) return Failure{"no timestamps; write one a line, in milliseconds"};
    if (slots.back() == Duration{})
        return Failure{"every timestamp is 0, so the trace has no length to repeat"};

    LinkTrace trace;
    trace.slots_ = std::make_shared<const std::vector<Duration>>(std::move(slots));
    return trace;
}

Result<LinkTrace> LinkTrace::load(const std::string& path) {
    return detail::load_file<LinkTrace>("link trace", path, max_text_bytes, parse);
}

std::span<const Duration> LinkTrace::slots() const noexcept {
    return slots_ ? std::span(*slots_) : std::span<const Duration>{};
}

} // namespace timewarp
