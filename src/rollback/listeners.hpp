#pragma once

#include <timewarp/rollback/listener.hpp>

#include <vector>

namespace timewarp::detail {

/// The listeners of one timeline. One may start or stop listening, or be destroyed, while they are being
/// called.
class Listeners {
public:
    explicit Listeners(const Timeline& timeline) noexcept : timeline_(&timeline) {}
    Listeners(const Listeners&) = delete;
    Listeners& operator=(const Listeners&) = delete;
    ~Listeners();

    void add(TimelineListener& listener);
    void remove(TimelineListener& listener) noexcept;

    [[nodiscard]] bool follow_systems() const noexcept { return following_systems_ != 0; }

    [[nodiscard]] const Timeline& timeline() const noexcept { return *timeline_; }
    void set_timeline(const Timeline& timeline) noexcept { timeline_ = &timeline; }

    /// Calls a member of each, with the timeline and `args`.
    template <class Member, class... Args> void tell(Member member, const Args&... args) const {
        each([&](Entry entry) { (entry.listener->*member)(*timeline_, args...); });
    }

    void tell_of_system(std::string_view name) const;

    /// Closes the gaps of those that have left. None may be being called.
    void tidy() noexcept;

private:
    struct Entry {
        TimelineListener* listener;
        bool follows_systems;
    };

    template <class Call> void each(const Call& call) const {
        // NOLINTNEXTLINE(modernize-loop-convert): a call may add a listener
        for (std::size_t i = 0; i < entries_.size(); ++i) {
            if (entries_[i].listener != nullptr) call(entries_[i]);
        }
    }

    const Timeline* timeline_;
    std::vector<Entry> entries_;
    std::size_t following_systems_ = 0;
};

} // namespace timewarp::detail
