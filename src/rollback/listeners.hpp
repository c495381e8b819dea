#pragma once

#include <timewarp/rollback/listener.hpp>

#include <vector>

namespace timewarp::detail {

/// The listeners of one timeline. One may start or stop listening, or be destroyed, while they are being called.
class Listeners {
public:
    Listeners() = default;
    Listeners(const Listeners&) = delete;
    Listeners& operator=(const Listeners&) = delete;
    ~Listeners();

    void add(TimelineListener& listener);
    void remove(TimelineListener& listener) noexcept;

    [[nodiscard]] bool follow_systems() const noexcept { return following_systems_ != 0; }

    template <class Call> void each(const Call& call, bool only_following_systems = false) const {
        for (std::size_t i = 0; i < entries_.size(); ++i) { // NOLINT(modernize-loop-convert): calls may add one
            const Entry entry = entries_[i];
            if (entry.listener != nullptr && (entry.follows_systems || !only_following_systems)) {
                call(*entry.listener);
            }
        }
    }

    /// Closes the gaps of those that have left. Nobody may be in each().
    void tidy() noexcept;

private:
    struct Entry {
        TimelineListener* listener;
        bool follows_systems;
    };

    std::vector<Entry> entries_;
    std::size_t following_systems_ = 0;
};

} // namespace timewarp::detail
