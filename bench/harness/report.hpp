#pragma once

#include "harness/trial.hpp"

#include <iosfwd>
#include <span>
#include <string>

namespace bench {

/// Three significant digits, and no exponent.
[[nodiscard]] std::string number_text(double value);

/// Such as "1.25 ms".
[[nodiscard]] std::string time_text(double seconds);

void write_table(std::ostream& out, const Outcome& outcome);
void write_json(std::ostream& out, std::span<const Outcome> outcomes);

} // namespace bench
