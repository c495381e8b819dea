#pragma once

#include "base/prefetch.hpp"

#include <timewarp/base/detail/pool.hpp>
#include <timewarp/base/time.hpp>

#include <bit>
#include <memory>
#include <utility>
#include <vector>

namespace timewarp::detail {

/// A T for each of any `span` consecutive frames. A frame's T is at first that of some earlier frame.
template <class T> class FrameRing {
public:
    FrameRing(Frame span, const T& value)
        : slots_(std::bit_ceil(static_cast<std::size_t>(span)), value), mask_(slots_.size() - 1) {}

    [[nodiscard]] T& operator[](Frame frame) noexcept {
        return slots_[static_cast<std::size_t>(frame) & mask_];
    }
    [[nodiscard]] const T& operator[](Frame frame) const noexcept {
        return slots_[static_cast<std::size_t>(frame) & mask_];
    }

    [[nodiscard]] auto begin() noexcept { return slots_.begin(); }
    [[nodiscard]] auto end() noexcept { return slots_.end(); }

private:
    std::vector<T> slots_;
    std::size_t mask_;
};

/// A T for some of any `span` consecutive frames. Erased ones are cleared and used again, with their memory.
template <class T> class FrameMap {
public:
    FrameMap(Frame span, T empty) : entries_(span, Entry{}), empty_(std::move(empty)) {}

    /// Null if the frame has none.
    [[nodiscard]] T* find(Frame frame) const noexcept {
        if (frame > last_) return nullptr; // as for most frames of a replay, which then leave the ring alone
        const Entry& entry = entries_[frame];
        return entry.frame == frame ? entry.value : nullptr;
    }

    /// No later frame has one.
    [[nodiscard]] Frame last() const noexcept { return last_; }

    [[nodiscard]] T& obtain(Frame frame) {
        if (frame > last_) last_ = frame;
        Entry& entry = entries_[frame];
        if (entry.value == nullptr)
            entry = {frame, pool_.take([this] { return std::make_shared<T>(empty_); })};
        return *entry.value;
    }

    /// Makes the Ts for `count` frames now, and passes those that are not in use to `prepare`.
    template <class Prepare> void stock(std::size_t count, const Prepare& prepare) {
        pool_.stock(count, [this] { return std::make_shared<T>(empty_); });
        pool_.each_spare(prepare);
    }

    /// Frames are mostly erased in turn, and their Ts then used for the next to be obtained.
    void erase(Frame frame) noexcept {
        prefetch(&entries_[frame + 8]);
        if (const T* soon = find(frame + 2)) prefetch_object(*soon);
        if (find(frame) != nullptr) release(entries_[frame]);
    }

    void clear() noexcept {
        for (Entry& entry : entries_) {
            if (entry.value != nullptr) release(entry);
        }
        last_ = -1;
    }

private:
    struct Entry {
        Frame frame = 0;
        T* value = nullptr;
    };

    void release(Entry& entry) noexcept {
        entry.value->clear();
        pool_.give(std::exchange(entry.value, nullptr));
    }

    Frame last_ = -1;
    FrameRing<Entry> entries_;
    T empty_;
    Pool<T> pool_;
};

} // namespace timewarp::detail
