#pragma once

#include "rollback/phase.hpp"

#include <timewarp/base/detail/pool.hpp>
#include <timewarp/world/detail/store.hpp>

#include <boost/circular_buffer.hpp>

#include <optional>

namespace timewarp::detail {

/// The graves that each phase dug, for as long as a rollback or a revival can reach them.
class GraveHistory {
public:
    struct Found {
        const Graves* graves;
        const Graves::Grave* grave;
        Frame frame;
    };

    /// It holds the last `frames` frames, and starts at frame 0.
    GraveHistory(Store& store, Frame frames);

    void stock(std::size_t phases) {
        pool_.stock(phases, [this] { return std::make_shared<Graves>(store_->schema()); });
    }

    void slide() noexcept;

    /// Takes the store's graves as those of the phase that has just run.
    void keep(Phase phase) {
        if (!store_->graves().empty()) take(phase);
    }

    /// As in ColumnHistory, the old run's graves stay until a replay passes them.
    void rewind(Phase phase) noexcept { done_ = phase; }
    void fast_forward(Phase phase) noexcept;
    void finish() noexcept { supersede(end_); }

    void clear(Frame frame) noexcept;

    /// Those of a phase of the present run, or null.
    [[nodiscard]] const Graves* dug_in(Phase phase) const noexcept {
        return held_ != 0 && phase >= begin() && phase < done_ ? slots_[slot_of(phase)] : nullptr;
    }

    /// The entity's latest grave, if it is of `since` or later. The store's own count as of frame `open`.
    [[nodiscard]] std::optional<Found> find(Entity entity, Frame since, Frame open) const noexcept;

private:
    [[nodiscard]] Phase begin() const noexcept { return end_ - static_cast<Phase>(slots_.size()); }
    [[nodiscard]] std::size_t slot_of(Phase phase) const noexcept {
        return static_cast<std::size_t>(phase - begin());
    }
    void take(Phase phase);
    void supersede(Phase phase) noexcept;
    void release(Graves*& slot) noexcept;

    Store* store_;
    boost::circular_buffer<Graves*> slots_;
    Phase end_ = after(0);
    Phase done_ = after(0);
    Phase empty_from_ = 0; ///< No phase from this on has graves.
    std::size_t held_ = 0;
    Pool<Graves> pool_;
};

} // namespace timewarp::detail
