#pragma once

#include "record/html.hpp"

#include <span>
#include <vector>

namespace timewarp::detail {

struct Sample {
    double seconds;
    double value; ///< Finite and not negative.
};

/// One quantity over time. However many samples it has, it is drawn from a few hundred slices of the time.
struct Series {
    enum class Look : std::uint8_t { bars_of_greatest, line_of_mean };

    std::string_view label;
    std::span<const Sample> samples;
    Look look;
};

/// The stretch of time that all the charts of a page share, with the moments to be marked in each.
struct TimeAxis {
    double first = 0;
    double last = 1;
    std::vector<double> marks{};
};

/// Appends a legend and an inline SVG, for one or two series.
void add_chart(Html& html, std::string_view title, const TimeAxis& axis,
               std::initializer_list<Series> series);

} // namespace timewarp::detail
