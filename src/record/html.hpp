#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace timewarp::detail {

/// A page under construction. Markup comes only from string literals, so whatever else is added stays text.
class Html {
public:
    /// Markup, with a `{}` for each value.
    class Pattern {
    public:
        consteval Pattern(const char* markup) : markup_(markup) {}

    private:
        friend class Html;
        std::string_view markup_;
    };

    /// Appends the markup with the values in their places, escaped for text and for quoted attributes.
    void add(Pattern pattern, std::initializer_list<std::string_view> values = {});

    [[nodiscard]] std::string take() noexcept { return std::move(page_); }

private:
    void add_text(std::string_view text);

    std::string page_;
};

/// With that many decimals, in any locale.
[[nodiscard]] std::string fixed(double number, int decimals);

/// For people: three significant digits, or a whole number with its thousands marked.
[[nodiscard]] std::string figure(double number);

} // namespace timewarp::detail
