#include "verify/frame_trace.hpp"

#include "verify/differences.hpp"
#include "verify/likely_cause.hpp"
#include "world/snapshots.hpp"

#include <algorithm>

namespace timewarp::detail {
namespace {

struct Parting {
    std::string_view system;
    std::vector<StateDifference> differences;
};

/// Of two systems, the one that a frame would run first.
std::string_view earlier(std::string_view a, std::string_view b, const Rules& rules) {
    return std::ranges::find_if(rules.systems,
                                [&](const System& system) { return system.name == a || system.name == b; })
        ->name;
}

/// Where the runs part for good. A difference that a later system wipes out is harmless, and passed over.
Parting parting_of(std::span<const FrameTrace::Stop> ours, std::span<const FrameTrace::Stop> theirs,
                   const Rules& rules) {
    Parting parting;
    std::size_t i = 0;
    for (; i < ours.size() && i < theirs.size() && ours[i].system == theirs[i].system; ++i) {
        Differences found = differences_between(data_of(ours[i].state), data_of(theirs[i].state));
        if (found.listed.empty()) {
            parting = {};
        } else if (parting.system.empty()) {
            parting = {ours[i].system, std::move(found.listed)};
        }
    }
    if (!parting.system.empty() || (i == ours.size() && i == theirs.size())) return parting;

    // A system's `when` let it run in only one of the two.
    if (i == ours.size()) return {theirs[i].system, {}};
    return {i == theirs.size() ? ours[i].system : earlier(ours[i].system, theirs[i].system, rules), {}};
}

} // namespace

void FrameTrace::add_stop(const Timeline& timeline, std::string_view system) {
    if (stop_count_ == stops_.size()) stops_.push_back({system, timeline.blank_snapshot()});
    Stop& stop = stops_[stop_count_++];
    Store& store = store_of(timeline.world());
    stop.system = system;
    take_snapshot(data_of(stop.state), timeline.frame() + 1, Coverage::everything(),
                  [&](TypeId type) { return store.column(type).view(); });
    // What the end of the frame will round away must not pass for where two runs part.
    for (const StateType& type : store.schema().up_to(Tracking::unsent)) {
        ValueArray& values = data_of(stop.state).columns[type.id].values;
        if (type.rounds()) type.info.codec->round_all(values.data(), values.size());
    }
}

void FrameTrace::set_end(const Timeline& timeline, Frame frame) {
    std::ignore = timeline.snapshot_into(end_, frame, Coverage::everything());
    checksum_ = timeline.checksum(frame, Coverage::everything()).value_or(0);
}

bool FrameTrace::ends_as(const FrameTrace& other) const {
    return checksum_ == other.checksum_ &&
           differences_between(data_of(end_), data_of(other.end_)).listed.empty();
}

void explain(Desync& desync, const FrameTrace& replay, const FrameTrace& first_run, const Rules& rules) {
    desync.compare(replay.end(), first_run.end());
    const Parting parting = parting_of(replay.stops(), first_run.stops(), rules);
    desync.system = parting.system;
    if (parting.differences.empty()) return;

    // What the system itself did says more than what later systems made of it.
    desync.cause = cause_from_differences(parting.differences);
    auto front = desync.differences.begin();
    for (auto next = front; next != desync.differences.end(); ++next) {
        if (find_place(parting.differences, *next) != nullptr) std::rotate(front++, next, next + 1);
    }
}

} // namespace timewarp::detail
