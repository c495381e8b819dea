#pragma once

#include <array>
#include <charconv>
#include <string>

namespace timewarp::detail {

/// The shortest text that reads back as `value`, whatever the locale.
template <class T> [[nodiscard]] std::string number_text(T value) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

} // namespace timewarp::detail
