#include "pitch/cli/charts.hpp"

#include "pitch/cli/errors.hpp"
#include "pitch/cli/text.hpp"

#include <fstream>

namespace pitch {

std::vector<std::string> table_of(const Chart& chart) {
    std::vector<std::vector<std::string>> rows{{chart.x_label}};
    for (const double x : chart.xs) rows.back().push_back(fixed(x, 0));
    for (const Curve& curve : chart.curves) {
        rows.push_back({curve.name});
        for (const double y : curve.ys) rows.back().push_back(fixed(y, 1));
    }
    return table(rows);
}

Json json_of(const Chart& chart, const std::string& x_key, const std::string& y_key) {
    const auto list = [](const std::vector<double>& numbers) {
        return std::vector<Json>(numbers.begin(), numbers.end());
    };
    Json curves;
    for (const Curve& curve : chart.curves) curves.add({{curve.name, list(curve.ys)}});
    return {{x_key, list(chart.xs)}, {y_key, curves}};
}

SvgFile::SvgFile(std::string path) : path_(std::move(path)) {
    if (!path_.empty() && !std::ofstream(path_, std::ios::app)) throw UsageError("cannot write " + path_);
}

void SvgFile::write(const Chart& chart) const {
    if (!path_.empty() && !(std::ofstream(path_) << to_svg(chart) << std::flush))
        throw RunError("cannot write " + path_);
}

} // namespace pitch
