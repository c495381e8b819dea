#pragma once

#include "world/value_coder.hpp"

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/codec/detail/records.hpp>
#include <timewarp/world/detail/store.hpp>
#include <timewarp/world/snapshot.hpp>

#include <vector>

namespace timewarp::detail {

/// A fact about one entity, less its value, which is encoded with Precision::exact.
struct Fact {
    enum class Kind : std::uint8_t { value, absence, gone };

    Kind kind;
    TypeId type; ///< For `gone`, Schema::alive().
    Entity entity;
    bool news = true;      ///< It has been neither applied nor compared with the prediction.
    bool retracts = false; ///< It replaces a value, which may have done more than set itself.
    std::uint32_t arrival = 0;
};

/// The facts of one frame.
class FrameFacts {
public:
    using Record = Records<Fact>::Record;

    struct Whole {
        SnapshotData* snapshot;
        bool news;
        /// The frame's state would give this very snapshot, with the default Coverage.
        bool in_history = false;
    };

    /// Snapshots come from `pool`, and go back to it.
    explicit FrameFacts(Pool<SnapshotData>& pool) noexcept : pool_(&pool) {}

    void add(Fact fact, ByteView value);

    /// Takes a snapshot of the pool's, in place of any with the same coverage.
    void add(SnapshotData* snapshot);

    void make_room_for_snapshots() { snapshots_.reserve(4); }

    /// By entity and type, with those that were replaced left out.
    [[nodiscard]] std::span<Record> singles();
    [[nodiscard]] ByteView value(const Record& fact) const noexcept { return singles_.value(fact); }

    /// Null if there is none.
    [[nodiscard]] const Record* find(Entity entity, TypeId type);

    /// In the order of arrival.
    [[nodiscard]] std::span<Whole> snapshots() noexcept { return snapshots_; }

    /// Whether they say nothing that the history does not hold.
    [[nodiscard]] bool in_history() const noexcept {
        return snapshots_.size() == 1 && snapshots_.front().in_history && singles_.all().empty();
    }

    /// Makes the store agree with them all. `make_alive` brings a missing entity to life.
    void apply(Store& store, std::span<ValueCoder> coders, FunctionRef<void(Entity)> make_alive);

    void clear() noexcept;

private:
    void sort();

    Pool<SnapshotData>* pool_;
    Records<Fact> singles_{0};
    bool sorted_ = true;
    std::uint32_t arrivals_ = 0;
    std::vector<Whole> snapshots_;
};

} // namespace timewarp::detail
