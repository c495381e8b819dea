#pragma once

#include <timewarp/base/detail/scope_exit.hpp>

#include <span>
#include <utility>
#include <vector>

namespace timewarp::detail {

/// Gathers events while the user may be reading the last update's, which so stay where they are.
template <class Event> class EventQueue {
public:
    EventQueue() {
        gathered_.reserve(16);
        published_.reserve(16);
    }

    void add(Event event) { gathered_.push_back(std::move(event)); }

    /// Runs a session's update, and then publishes what has gathered. If it throws, nothing is published and
    /// all waits for the next. So a game sees each event once, whether or not it looks after an exception.
    void publish_after(const auto& update) {
        ScopeExit unless_whole([this] { published_.clear(); });
        update();
        unless_whole.release();
        std::swap(gathered_, published_);
        gathered_.clear();
    }

    [[nodiscard]] std::span<const Event> published() const noexcept { return published_; }

private:
    std::vector<Event> gathered_;
    std::vector<Event> published_;
};

} // namespace timewarp::detail
