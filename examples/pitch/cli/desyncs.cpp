#include "pitch/cli/desyncs.hpp"

#include "pitch/cli/text.hpp"

#include <iomanip>

namespace pitch {
namespace {

/// As text, since many readers of JSON would round so large a number.
std::string hexadecimal(std::uint64_t checksum) {
    return text(std::hex, std::setfill('0'), std::setw(16), checksum);
}

} // namespace

Json desync_json(const std::optional<tw::Desync>& desync) {
    if (!desync) return nullptr;
    std::vector<Json> mismatches;
    for (const tw::ChecksumMismatch& mismatch : desync->mismatches) {
        mismatches.push_back({{"frame", mismatch.frame},
                              {"ours", hexadecimal(mismatch.ours)},
                              {"theirs", hexadecimal(mismatch.theirs)}});
    }
    std::vector<Json> differences;
    for (const tw::StateDifference& difference : desync->differences) {
        differences.push_back({{"entity", to_string(difference.entity)},
                               {"type", difference.type},
                               {"field", difference.field},
                               {"ours", difference.ours},
                               {"theirs", difference.theirs}});
    }
    return {{"frame", desync->frame},
            {"mismatches", mismatches},
            {"compared_frame", desync->compared_frame},
            {"differences", differences},
            {"system", desync->system},
            {"likely_cause", std::string(advice(desync->cause))}};
}

std::string in_brief(const tw::Desync& desync) {
    std::string line =
        text("desync in frame ", desync.mismatches.empty() ? desync.frame : desync.mismatches.front().frame);
    if (!desync.differences.empty()) line += text(": ", place_of(desync.differences.front()));
    if (!desync.system.empty()) line += text(", after the system \"", desync.system, '"');
    return line;
}

std::vector<std::string> lines_of(const std::string& report) {
    std::vector<std::string> lines;
    std::istringstream in(report);
    for (std::string line; std::getline(in, line);) lines.push_back(line);
    return lines;
}

} // namespace pitch
