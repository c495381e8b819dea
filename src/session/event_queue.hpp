#pragma once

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

    /// Call it at the end of each update.
    void publish() noexcept {
        std::swap(gathered_, published_);
        gathered_.clear();
    }

    [[nodiscard]] std::span<const Event> published() const noexcept { return published_; }

private:
    std::vector<Event> gathered_;
    std::vector<Event> published_;
};

} // namespace timewarp::detail
