#include "rollback/grave_history.hpp"

#include "base/prefetch.hpp"

#include <algorithm>

namespace timewarp::detail {

GraveHistory::GraveHistory(Store& store, Frame frames)
    : store_(&store), slots_(2 * static_cast<std::size_t>(frames), nullptr) {}

void GraveHistory::slide() noexcept {
    for (int phase = 0; phase < 2; ++phase) {
        release(slots_.front());
        slots_.push_back(nullptr);
    }
    done_ = end_ += 2;
    constexpr std::size_t next_line = cache_line_bytes / sizeof(void*);
    if (slots_.size() > next_line) prefetch(static_cast<const void*>(&slots_[next_line]));
}

void GraveHistory::fast_forward(Phase phase) noexcept {
    supersede(phase);
    done_ = end_;
}

void GraveHistory::clear(Frame frame) noexcept {
    for (Graves*& slot : slots_) release(slot);
    done_ = end_ = empty_from_ = after(frame);
}

std::optional<GraveHistory::Found> GraveHistory::find(Entity entity, Frame since, Frame open) const noexcept {
    const Graves& own = store_->graves();
    if (const Graves::Grave* grave = open >= since ? own.find(entity) : nullptr)
        return Found{&own, grave, open};
    if (held_ == 0) return std::nullopt;
    for (Phase phase = done_ - 1; phase >= std::max(systems_of(since), begin()); --phase) {
        const Graves* graves = dug_in(phase);
        if (const Graves::Grave* grave = graves != nullptr ? graves->find(entity) : nullptr) {
            return Found{graves, grave, frame_of(phase)};
        }
    }
    return std::nullopt;
}

void GraveHistory::take(Phase phase) {
    supersede(phase + 1);
    Graves* graves = pool_.take([this] { return std::make_unique<Graves>(store_->schema()); });
    std::swap(*graves, store_->graves());
    slots_[slot_of(phase)] = graves;
    empty_from_ = std::max(empty_from_, phase + 1);
    ++held_;
}

void GraveHistory::supersede(Phase phase) noexcept {
    for (; done_ < std::min(phase, empty_from_); ++done_) release(slots_[slot_of(done_)]);
    done_ = std::max(done_, phase);
}

void GraveHistory::release(Graves*& slot) noexcept {
    if (slot == nullptr) return;
    slot->clear();
    pool_.give(std::exchange(slot, nullptr));
    --held_;
}

} // namespace timewarp::detail
