#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/rollback/emitted_effect.hpp>

#include <span>
#include <string_view>

namespace timewarp {

class Timeline;
struct Rollback;

namespace detail {
class Listeners;
}

/// Follows a timeline, from Timeline::listen() until either is destroyed. Each call may read the timeline,
/// and none may change it. Listeners are called in the order in which they began to listen.
class TimelineListener {
public:
    TimelineListener() = default;
    TimelineListener(const TimelineListener&) = delete;
    TimelineListener& operator=(const TimelineListener&) = delete;
    virtual ~TimelineListener() { stop_listening(); }

    /// Does nothing if it is not listening.
    void stop_listening() noexcept;

    /// The timeline that it listens to, or null.
    [[nodiscard]] const Timeline* followed() const noexcept;

    /// The systems have run and the facts are in: world() is state frame(), with no pending edit.
    virtual void on_simulated(const Timeline& /*timeline*/, bool /*replayed*/) {}

    /// A rollback or a reset is about to change the world and its history, which are still as they were.
    virtual void on_rewinding(const Timeline& /*timeline*/) {}

    /// The rollback is over, the clock is where it was, and corrections() are in.
    virtual void on_corrected(const Timeline& /*timeline*/, const Rollback& /*rollback*/) {}

    /// The clock has jumped, and the history starts afresh at frame().
    virtual void on_reset(const Timeline& /*timeline*/) {}

    /// These frames, both included, have become final. Frames that left the window first are not named.
    virtual void on_confirmed(const Timeline& /*timeline*/, Frame /*first*/, Frame /*last*/) {}

    /// What Timeline::insert_effects() was given.
    virtual void on_authority_effects(const Timeline& /*timeline*/, Frame /*through*/,
                                      std::span<const EmittedEffect> /*effects*/) {}

    /// Whether on_system() is wanted. It is asked once, when listening starts.
    [[nodiscard]] virtual bool follows_systems() const noexcept { return false; }

    /// A system that writes has just run: world() is on its way from state frame() to the next.
    virtual void on_system(const Timeline& /*timeline*/, std::string_view /*name*/) {}

private:
    friend class detail::Listeners;

    detail::Listeners* list_ = nullptr;
};

} // namespace timewarp
