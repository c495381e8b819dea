#include "verify/differences.hpp"
#include "verify/likely_cause.hpp"
#include "verify/words.hpp"
#include "world/snapshots.hpp"

#include <ostream>

namespace timewarp {
namespace {

constexpr std::size_t mismatches_in_text = 8;
constexpr std::size_t differences_in_text = 16;

std::string and_more(std::uint64_t total, std::size_t shown) {
    return total > shown ? "\n  and " + std::to_string(total - shown) + " more" : "";
}

std::string mismatch_lines(const Desync& desync) {
    if (desync.mismatches.empty()) return "";
    const detail::Sides sides = detail::sides_of(desync);
    std::string text = "\nChecksums (" + sides.ours + ", " + sides.theirs + "):";
    for (std::size_t i = 0; i < std::min(desync.mismatches.size(), mismatches_in_text); ++i) {
        const ChecksumMismatch& mismatch = desync.mismatches[i];
        text += "\n  frame " + std::to_string(mismatch.frame) + ": " + detail::hexadecimal(mismatch.ours) +
                ", " + detail::hexadecimal(mismatch.theirs);
    }
    return text + and_more(desync.mismatches.size(), mismatches_in_text);
}

std::string difference_lines(const Desync& desync) {
    if (desync.differences.empty()) return "\n" + detail::why_no_differences(desync);
    const detail::Sides sides = detail::sides_of(desync);
    std::string text = "\nDifferences in frame " + std::to_string(desync.compared_frame) + ":";
    const std::size_t shown = std::min(desync.differences.size(), differences_in_text);
    for (const StateDifference& difference : std::span(desync.differences).first(shown)) {
        text += "\n  " + detail::printable(place_of(difference) + ": " + difference.ours + " (" + sides.ours +
                                           "), " + difference.theirs + " (" + sides.theirs + ")");
    }
    return text + and_more(desync.differences.size() + desync.unlisted_differences, shown);
}

} // namespace

std::string_view advice(LikelyCause cause) noexcept {
    switch (cause) {
    case LikelyCause::iteration_order:
        return "iteration over an unordered container, or a sort with ties. Visit things in the order of "
               "their ids.";
    case LikelyCause::outside_state:
        return "state outside the world, or a branch on replaying(). Register it as a component or a "
               "resource.";
    case LikelyCause::carried_state:
        return "a static or captured variable that every run changes. Move it into a resource.";
    case LikelyCause::float_rounding:
        return "floating-point rounding. Build with -ffp-contract=off and without fast-math, use timewarp's "
               "trigonometry, and add numbers in a fixed order.";
    case LikelyCause::randomness:
        return "randomness from outside the world, or memory that was never set. Draw from world.random().";
    case LikelyCause::clock: return "the wall clock. Count time by step.frame() and step.dt().";
    case LikelyCause::unsaved_local:
        return "a local that keeps state from one frame to the next. Give it `save` and `load` hooks.";
    case LikelyCause::omitted_field:
        return "a field that `serialize` leaves out, or that `load` does not restore exactly, so that no "
               "other machine gets it. List every field of the types that this system uses.";
    case LikelyCause::unknown: break;
    }
    return "";
}

void detail::add_mismatch(Desync& desync, const ChecksumMismatch& mismatch) {
    if (desync.mismatches.size() < max_desync_entries) desync.mismatches.push_back(mismatch);
}

void Desync::compare(const Snapshot& ours, const Snapshot& theirs) {
    const detail::SnapshotData& a = detail::data_of(ours);
    const detail::SnapshotData& b = detail::data_of(theirs);
    detail::require_same_game(*a.schema, b);
    detail::Differences found = detail::differences_between(a, b);
    compared_frame = ours.frame();
    differences = std::move(found.listed);
    unlisted_differences = found.unlisted;
    cause = detail::cause_from_differences(differences);
}

Desync make_desync(Desync::Against against, Frame frame, const Snapshot& ours, const Snapshot& theirs) {
    Desync desync{.against = against, .frame = frame};
    detail::add_mismatch(desync, {ours.frame(), ours.checksum(), theirs.checksum()});
    desync.compare(ours, theirs);
    return desync;
}

std::string place_of(const StateDifference& difference) {
    std::string entity = "entity " + to_string(difference.entity);
    if (difference.type.empty()) return entity;
    const std::string path = detail::path_of(difference.type, difference.field);
    return difference.entity ? path + " of " + entity : path;
}

std::string to_string(const Desync& desync) {
    std::string text = detail::headline_of(desync) + difference_lines(desync);
    if (!desync.system.empty()) {
        text += "\nThe runs first differ after the system \"" + detail::printable(desync.system) + "\".";
    }
    if (!advice(desync.cause).empty()) text.append("\nLikely cause: ").append(advice(desync.cause));
    return text + mismatch_lines(desync);
}

std::ostream& operator<<(std::ostream& out, const Desync& desync) {
    return out << to_string(desync);
}

} // namespace timewarp
