#include "verify/likely_cause.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <optional>
#include <sstream>

namespace timewarp::detail {
namespace {

/// About four units in the last place of a float, as a share of its value.
constexpr double last_bits = 0x1p-21;

std::optional<double> number_in(const std::string& text) {
    std::istringstream in(text);
    in.imbue(std::locale::classic());
    double number = 0;
    if (in >> number && in.eof()) return number;
    return std::nullopt;
}

bool in_last_bits(const StateDifference& difference) {
    const auto ours = number_in(difference.ours);
    const auto theirs = number_in(difference.theirs);
    if (!ours || !theirs || (*ours == std::floor(*ours) && *theirs == std::floor(*theirs))) return false;
    return std::abs(*ours - *theirs) <= last_bits * std::max({std::abs(*ours), std::abs(*theirs), 1e-30});
}

bool permuted(std::span<const StateDifference> differences) {
    return std::ranges::is_permutation(differences, differences, {}, &StateDifference::ours,
                                       &StateDifference::theirs);
}

} // namespace

LikelyCause cause_from_differences(std::span<const StateDifference> differences) {
    if (differences.empty()) return LikelyCause::unknown;
    if (std::ranges::all_of(differences, in_last_bits)) return LikelyCause::float_rounding;
    return differences.size() > 1 && permuted(differences) ? LikelyCause::iteration_order
                                                           : LikelyCause::unknown;
}

LikelyCause cause_from_replays(std::span<const std::string> values) {
    if (std::ranges::adjacent_find(values, std::not_equal_to<>()) == values.end())
        return LikelyCause::outside_state;

    std::vector<double> steps;
    for (std::size_t i = 1; i < values.size(); ++i) {
        const auto before = number_in(values[i - 1]);
        const auto after = number_in(values[i]);
        if (!before || !after) return LikelyCause::unknown;
        steps.push_back(*after - *before);
    }
    const auto [least, most] = std::ranges::minmax(steps);
    if (most - least <= 1e-4 * std::abs(most)) return LikelyCause::carried_state;
    return least >= 0 || most <= 0 ? LikelyCause::clock : LikelyCause::randomness;
}

} // namespace timewarp::detail
