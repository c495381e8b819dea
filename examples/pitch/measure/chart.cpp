#include "pitch/measure/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

namespace pitch {
namespace {

constexpr double width = 720;
constexpr double height = 420;
constexpr double left = 70;
constexpr double right = width - 30;
constexpr double top = 50;
constexpr double bottom = height - 55;

/// Told apart by colour-blind readers too.
constexpr std::array line_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};

/// The smallest of 1, 2 or 5 times a power of ten that covers `range` in seven steps.
double round_step(double range) {
    const double power = std::pow(10, std::floor(std::log10(range / 7)));
    for (const double factor : {1, 2, 5}) {
        if (7 * factor * power >= range) return factor * power;
    }
    return 10 * power;
}

class Plotter {
public:
    explicit Plotter(const Chart& chart) : chart_(&chart) {
        double highest = 1e-3;
        for (const Curve& curve : chart.curves) highest = std::max(highest, std::ranges::max(curve.ys));
        y_step_ = round_step(highest);
        y_steps_ = static_cast<int>(std::ceil(highest / y_step_));
        out_.precision(4);
    }

    std::string svg() {
        out_ << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height
             << "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' "
                "fill='white'/>\n";
        out_ << "<g font-size='16'>";
        label(width / 2, 28, "middle", chart_->title);
        out_ << "</g>\n";
        draw_axes();
        for (std::size_t i = 0; i < chart_->curves.size(); ++i) draw_curve(i);
        out_ << "</svg>\n";
        return out_.str();
    }

private:
    [[nodiscard]] double x_of(double x) const {
        return std::lerp(left, right, (x - chart_->xs.front()) / (chart_->xs.back() - chart_->xs.front()));
    }
    [[nodiscard]] double y_of(double y) const { return std::lerp(bottom, top, y / (y_step_ * y_steps_)); }

    template <class Words> void label(double x, double y, const char* anchor, const Words& words) {
        out_ << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>" << words
             << "</text>\n";
    }

    void rule(double from_x, double to_x, double y, const char* colour, int thickness) {
        out_ << "<path d='M" << from_x << ' ' << y << 'H' << to_x << "' stroke='" << colour
             << "' stroke-width='" << thickness << "'/>\n";
    }

    void draw_axes() {
        for (int i = 0; i <= y_steps_; ++i) {
            const double y = y_of(i * y_step_);
            rule(left, right, y, i == 0 ? "#333" : "#e2e2e2", 1);
            label(left - 8, y + 4, "end", i * y_step_);
        }
        for (const double x : chart_->xs) label(x_of(x), bottom + 20, "middle", x);
        label((left + right) / 2, height - 12, "middle", chart_->x_label);
        out_ << "<g transform='rotate(-90)'>";
        label(-(top + bottom) / 2, 22, "middle", chart_->y_label);
        out_ << "</g>\n";
    }

    void draw_curve(std::size_t index) {
        const Curve& curve = chart_->curves[index];
        const char* colour = line_colours[index % line_colours.size()];
        out_ << "<polyline fill='none' stroke='" << colour << "' stroke-width='2' points='";
        for (std::size_t i = 0; i < curve.ys.size(); ++i)
            out_ << x_of(chart_->xs[i]) << ',' << y_of(curve.ys[i]) << ' ';
        out_ << "'/>\n";

        const double legend_y = top + 16 + 20 * static_cast<double>(index);
        rule(left + 14, left + 40, legend_y, colour, 3);
        label(left + 48, legend_y + 4, "start", curve.name);
    }

    const Chart* chart_;
    double y_step_;
    int y_steps_;
    std::ostringstream out_;
};

} // namespace

std::string to_svg(const Chart& chart) {
    return Plotter(chart).svg();
}

} // namespace pitch
