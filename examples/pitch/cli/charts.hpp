#pragma once

#include "pitch/cli/json.hpp"
#include "pitch/measure/chart.hpp"

// What the commands that measure curves say of them.

namespace pitch {

/// A row of the xs, and one for each curve.
[[nodiscard]] std::vector<std::string> table_of(const Chart& chart);
/// The xs under `x_key`, and the curves by name under `y_key`.
[[nodiscard]] Json json_of(const Chart& chart, const std::string& x_key, const std::string& y_key);

/// What --svg names, or nothing if that is empty.
class SvgFile {
public:
    /// Bad usage if the file cannot be written.
    explicit SvgFile(std::string path);

    void write(const Chart& chart) const;

private:
    std::string path_;
};

} // namespace pitch
