#include "record/chart.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace timewarp::detail {
namespace {

// The plot's place in a picture of 960 by 200.
constexpr double plot_left = 64;
constexpr double plot_width = 880;
constexpr double plot_bottom = 174;
constexpr double plot_height = 162;
constexpr std::size_t slice_count = 220;
constexpr double slice_width = plot_width / slice_count;

struct Slice {
    double greatest = 0;
    double sum = 0;
    std::size_t count = 0;

    [[nodiscard]] double shown(Series::Look look) const noexcept {
        return look == Series::Look::bars_of_greatest || count == 0 ? greatest
                                                                    : sum / static_cast<double>(count);
    }
};

double share_of(double seconds, const TimeAxis& axis) noexcept {
    return std::clamp((seconds - axis.first) / (axis.last - axis.first), 0.0, 1.0);
}

std::string x_of(double seconds, const TimeAxis& axis) {
    return fixed(plot_left + plot_width * share_of(seconds, axis), 1);
}

std::vector<Slice> slices_of(const Series& series, const TimeAxis& axis) {
    std::vector<Slice> slices(slice_count);
    for (const Sample& sample : series.samples) {
        const auto index = static_cast<std::size_t>(share_of(sample.seconds, axis) * slice_count);
        Slice& slice = slices[std::min(index, slice_count - 1)];
        slice = {std::max(slice.greatest, sample.value), slice.sum + sample.value, slice.count + 1};
    }
    return slices;
}

/// The least of 1, 2 or 5 times a power of ten that divides `span` into at most `most` steps.
double round_step(double span, double most) {
    const double power = std::pow(10.0, std::floor(std::log10(span / most)));
    for (const double factor : {1.0, 2.0, 5.0}) {
        if (factor * power * most >= span) return factor * power;
    }
    return 10 * power;
}

/// Draws the grid for values up to `greatest`, and returns the value at its top.
double add_value_axis(Html& html, double greatest) {
    const double step = round_step(greatest > 0 ? greatest : 1, 4);
    const int steps = std::max(1, static_cast<int>(std::ceil(greatest / step)));
    for (int i = 0; i <= steps; ++i) {
        const std::string y = fixed(plot_bottom - plot_height * i / steps, 1);
        html.add(
            R"(<path class="grid" d="M64 {}h880"/><text x="56" y="{}" dy="4" text-anchor="end">{}</text>)",
            {y, y, figure(step * i)});
    }
    return step * steps;
}

void add_time_axis(Html& html, const TimeAxis& axis) {
    constexpr int most_steps = 12;
    const double step = round_step(axis.last - axis.first, most_steps);
    for (int i = 0; i <= most_steps; ++i) {
        const double seconds = (std::ceil(axis.first / step) + i) * step;
        if (seconds > axis.last) break;
        html.add(R"(<text x="{}" y="194" text-anchor="middle">{} s</text>)",
                 {x_of(seconds, axis), fixed(seconds, step < 1 ? 1 : 0)});
    }
    for (const double mark : axis.marks) {
        html.add(R"(<path class="mark" d="M{} 6V174"><title>Desync</title></path>)", {x_of(mark, axis)});
    }
}

std::string outline_of(const Series& series, const TimeAxis& axis, double top) {
    const std::vector<Slice> slices = slices_of(series, axis);
    std::string path;
    for (std::size_t i = 0; i < slices.size(); ++i) {
        if (slices[i].count == 0) continue;
        const std::string x = fixed(plot_left + slice_width * (static_cast<double>(i) + 0.5), 0);
        const std::string y = fixed(plot_bottom - plot_height * slices[i].shown(series.look) / top, 1);
        if (series.look == Series::Look::bars_of_greatest) {
            path.append("M").append(x).append(" 174V").append(y);
        } else {
            path.append(path.empty() ? "M" : "L").append(x).append(" ").append(y).append("h0");
        }
    }
    return path;
}

} // namespace

void add_chart(Html& html, std::string_view title, const TimeAxis& axis,
               std::initializer_list<Series> series) {
    const auto colour = [&](const Series& one) { return &one == series.begin() ? "first" : "second"; };
    const auto shape = [](const Series& one) {
        return one.look == Series::Look::line_of_mean ? "line" : "bars";
    };
    double greatest = 0;
    html.add(R"(<p class="legend">)");
    for (const Series& one : series) {
        html.add(R"(<span class="{} {}"></span>{})", {colour(one), shape(one), one.label});
        for (const Slice& slice : slices_of(one, axis)) greatest = std::max(greatest, slice.shown(one.look));
    }
    if (!axis.marks.empty()) html.add(R"(<span class="mark"></span>desync)");

    html.add("</p>\n<svg viewBox=\"0 0 960 200\" role=\"img\" aria-label=\"{}\">", {title});
    const double top = add_value_axis(html, greatest);
    for (const Series& one : series) {
        html.add(R"(<path class="{} {}" d="{}"/>)", {colour(one), shape(one), outline_of(one, axis, top)});
    }
    add_time_axis(html, axis);
    html.add("</svg>\n");
}

} // namespace timewarp::detail
