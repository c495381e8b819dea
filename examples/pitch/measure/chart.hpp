#pragma once

#include <string>
#include <vector>

namespace pitch {

struct Curve {
    std::string name;
    std::vector<double> ys{}; ///< One for each of the chart's xs, none negative.
};

/// Lines over two or more ascending xs, with a y axis that starts at zero. Its words are SVG markup.
struct Chart {
    std::string title;
    std::string x_label;
    std::string y_label;
    std::vector<double> xs{};
    std::vector<Curve> curves{};
};

[[nodiscard]] std::string to_svg(const Chart& chart);

} // namespace pitch
