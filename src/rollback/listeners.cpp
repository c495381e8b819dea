#include "rollback/listeners.hpp"

namespace timewarp {

void TimelineListener::stop_listening() noexcept {
    if (list_ != nullptr) list_->remove(*this);
}

const Timeline* TimelineListener::followed() const noexcept {
    return list_ != nullptr ? &list_->timeline() : nullptr;
}

namespace detail {

Listeners::~Listeners() {
    each([](Entry entry) { entry.listener->list_ = nullptr; });
}

void Listeners::add(TimelineListener& listener) {
    if (listener.list_ == this) return;
    listener.stop_listening();
    entries_.push_back({&listener, listener.follows_systems()});
    following_systems_ += entries_.back().follows_systems ? 1 : 0;
    listener.list_ = this;
}

void Listeners::remove(TimelineListener& listener) noexcept {
    for (Entry& entry : entries_) {
        if (entry.listener != &listener) continue;
        following_systems_ -= entry.follows_systems ? 1 : 0;
        entry.listener = nullptr;
    }
    listener.list_ = nullptr;
}

void Listeners::tell_of_system(std::string_view name) const {
    each([&](Entry entry) {
        if (entry.follows_systems) entry.listener->on_system(*timeline_, name);
    });
}

void Listeners::tidy() noexcept {
    std::erase_if(entries_, [](const Entry& entry) { return entry.listener == nullptr; });
}

} // namespace detail
} // namespace timewarp
