#include "c/handles.hpp"

namespace timewarp::detail::c {
namespace {

const Timeline& timeline_of(const tw_timeline* timeline) {
    return *required(timeline, "timeline")->timeline;
}

std::span<const TimewarpCorrection<const void*>> corrections_of(const tw_timeline* timeline, tw_type type) {
    const Timeline& match = timeline_of(timeline);
    return match.corrections(timeline->world.types->at(type).key);
}

} // namespace
} // namespace timewarp::detail::c

using namespace timewarp;
using namespace timewarp::detail::c;

int64_t tw_timeline_frame(const tw_timeline* timeline) {
    return guarded([&] { return timeline_of(timeline).frame(); });
}

int64_t tw_timeline_confirmed_frame(const tw_timeline* timeline) {
    return guarded([&] { return timeline_of(timeline).confirmed_frame(); });
}

const tw_world* tw_timeline_world(const tw_timeline* timeline) {
    return guarded([&] { return &required(timeline, "timeline")->world; });
}

bool tw_timeline_checksum(const tw_timeline* timeline, int64_t frame, uint64_t* checksum) {
    return guarded([&] {
        const std::optional<std::uint64_t> held = timeline_of(timeline).checksum(frame);
        if (!held) detail::fail("frame ", std::to_string(frame), " is not held. Ask for a recent one.");
        *required(checksum, "checksum") = *held;
        return true;
    });
}

size_t tw_timeline_correction_count(const tw_timeline* timeline, tw_type type) {
    return guarded([&] { return corrections_of(timeline, type).size(); });
}

bool tw_timeline_correction(const tw_timeline* timeline, tw_type type, size_t index,
                            tw_correction* correction) {
    return guarded([&] {
        const auto corrections = corrections_of(timeline, type);
        if (index >= corrections.size()) {
            detail::fail("there is no correction ", std::to_string(index),
                         ". Stay below tw_timeline_correction_count.");
        }
        const auto [entity, frame, before, after] = corrections[index];
        *required(correction, "correction") = {entity.id(), frame, before, after};
        return true;
    });
}
