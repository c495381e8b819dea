#include "harness/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <ranges>
#include <utility>

namespace bench {
namespace {

constexpr int width = 860;
constexpr int left = 130;
constexpr int right = width - 40;
constexpr int top = 80;
constexpr int row_height = 44;

struct Mark {
    const char* colour;
    const char* outline;
};

/// Told apart by shape as well as by colour. The first contender is the subject of the chart.
constexpr std::array marks{
    Mark{"#0072b2", "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0"},
    Mark{"#000000", "m-1.5-10h3v20h-3z"},
    Mark{"#009e73", "m0-6l6 11h-12z"},
    Mark{"#cc79a7", "m0-7l7 7-7 7-7-7z"},
    Mark{"#56b4e9", "m0 6l6-11h-12z"},
    Mark{"#d55e00", "m-5-5h10v10h-10z"},
};

/// Whole powers of ten of seconds.
struct Axis {
    int first = 0;
    int last = -9;

    [[nodiscard]] long x_of(double seconds) const {
        return std::lround(left + (std::log10(seconds) - first) * (right - left) / (last - first));
    }
};

void write_text(std::ostream& out, long x, long y, std::string_view text, std::string_view attributes = {}) {
    out << "<text x='" << x << "' y='" << y << "' " << attributes << '>';
    for (const char c : text) c == '<' || c == '&' ? out << "&#" << int{c} << ';' : out << c;
    out << "</text>\n";
}

void write_mark(std::ostream& out, long x, long y, std::size_t contender) {
    const Mark& mark = marks[contender % marks.size()];
    out << "<path fill='" << mark.colour << "' d='M" << x << ' ' << y << mark.outline << "'/>\n";
}

void write_line(std::ostream& out, long x1, long y1, long x2, long y2) {
    out << "<path stroke='#ddd' d='M" << x1 << ' ' << y1 << 'L' << x2 << ' ' << y2 << "'/>\n";
}

void write_axis(std::ostream& out, Axis axis, long bottom) {
    for (int power = axis.first; power <= axis.last; ++power) {
        constexpr std::array units{" ns", " µs", " ms", " s"};
        const int above_nano = power + 9;
        const int unit = std::min(above_nano / 3, 3);
        const long x = axis.x_of(std::pow(10.0, power));
        write_line(out, x, top, x, bottom);
        write_text(out, x, bottom + 18, std::string("1").append(above_nano - 3 * unit, '0') + units[unit],
                   "text-anchor='middle'");
    }
}

void write_row(std::ostream& out, const Outcome& outcome, long y, Axis axis,
               std::span<const std::string> names) {
    write_line(out, left, y, right, y);
    write_text(out, left - 12, y + 4, outcome.benchmark, "text-anchor='end'");
    // Backwards, so that the first lies on top.
    for (const Timing& timing : std::views::reverse(outcome.timings)) {
        write_mark(out, axis.x_of(timing.seconds), y,
                   std::ranges::find(names, timing.contender) - names.begin());
    }
}

} // namespace

void write_chart(std::ostream& out, std::string_view title, std::span<const Outcome> outcomes) {
    Axis axis;
    std::vector<std::string> names;
    for (const Outcome& outcome : outcomes) {
        for (const Timing& timing : outcome.timings) {
            const auto power = static_cast<int>(std::floor(std::log10(std::max(timing.seconds, 1e-9))));
            axis = {std::min(axis.first, power), std::max(axis.last, power + 1)};
            if (std::ranges::find(names, timing.contender) == names.end()) names.push_back(timing.contender);
        }
    }
    const long bottom = top + row_height * static_cast<long>(outcomes.size());
    out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << bottom + 32
        << "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='#fff'/>\n";
    write_text(out, 20, 28, title, "font-size='16' font-weight='bold'");
    long x = 26;
    for (std::size_t i = 0; i < names.size(); x += 36 + 7 * static_cast<long>(names[i++].size())) {
        write_mark(out, x, 54, i);
        write_text(out, x + 12, 58, names[i]);
    }
    write_axis(out, axis, bottom);
    long y = top + row_height / 2;
    for (const Outcome& outcome : outcomes)
        write_row(out, outcome, std::exchange(y, y + row_height), axis, names);
    out << "</svg>\n";
}

} // namespace bench
