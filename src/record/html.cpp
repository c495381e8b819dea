#include "record/html.hpp"

#include "verify/words.hpp"

#include <array>
#include <charconv>

namespace timewarp::detail {
namespace {

std::string formatted(double number, std::chars_format format, int precision) {
    std::array<char, 400> digits{};
    return {digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), number, format, precision).ptr};
}

} // namespace

void Html::add(Pattern pattern, std::initializer_list<std::string_view> values) {
    std::string_view rest = pattern.markup_;
    for (const std::string_view value : values) {
        const std::size_t place = rest.find("{}");
        if (place == rest.npos) break;
        page_.append(rest.substr(0, place));
        add_text(value);
        rest.remove_prefix(place + 2);
    }
    page_.append(rest);
}

void Html::add_text(std::string_view text) {
    for (const char character : printable(std::string(text))) {
        switch (character) {
        case '&': page_ += "&amp;"; break;
        case '<': page_ += "&lt;"; break;
        case '>': page_ += "&gt;"; break;
        case '"': page_ += "&quot;"; break;
        case '\'': page_ += "&#39;"; break;
        default: page_ += character;
        }
    }
}

std::string fixed(double number, int decimals) {
    return formatted(number, std::chars_format::fixed, decimals);
}

std::string figure(double number) {
    if (number < 100 || number >= 1e12) return formatted(number, std::chars_format::general, 3);
    std::string digits = fixed(number, 0);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
    return digits;
}

} // namespace timewarp::detail
