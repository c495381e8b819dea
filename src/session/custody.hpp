#pragma once

#include <timewarp/base/detail/scope_exit.hpp>
#include <timewarp/rollback/timeline.hpp>

namespace timewarp::detail {

/// Notices if the caller moves a session's timeline, which would leave the session's logs behind for good,
/// or turns its clock back, which would stall it.
class Custody {
public:
    /// Remembers where `timeline`, which may be null, stands.
    void note(const Timeline* timeline) noexcept { left_at_ = frame_of(timeline); }

    /// For the scope of an update. Misuse if `now` is before the last, or if the timeline that
    /// `current()` gives is not where it was left.
    template <class Current> [[nodiscard]] auto keep(Time now, Current current) {
        if (now < updated_) {
            fail("update() was given an earlier time than before. Pass the reading of one monotonic clock, "
                 "such as std::chrono::steady_clock::now(), and not the length of a frame.");
        }
        if (frame_of(current()) != left_at_) {
            fail("a session's timeline was moved from outside, by advance(), reset() or load_world(). The "
                 "session runs the frames itself: call only its update().");
        }
        updated_ = now;
        return ScopeExit([this, current] { note(current()); });
    }

private:
    static constexpr Frame no_timeline = -1;

    [[nodiscard]] static Frame frame_of(const Timeline* timeline) noexcept {
        return timeline != nullptr ? timeline->frame() : no_timeline;
    }

    Frame left_at_ = no_timeline;
    Time updated_ = Time::min();
};

} // namespace timewarp::detail
