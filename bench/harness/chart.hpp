#pragma once

#include "harness/trial.hpp"

#include <iosfwd>
#include <span>
#include <string_view>

namespace bench {

/// Draws as SVG a row for each outcome, with a mark for each of its timings on a logarithmic axis.
/// There must be at least one timing.
void write_chart(std::ostream& out, std::string_view title, std::span<const Outcome> outcomes);

} // namespace bench
