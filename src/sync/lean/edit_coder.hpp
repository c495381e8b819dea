#pragma once

#include "sync/ring.hpp"
#include "world/value_coder.hpp"

#include <timewarp/world/detail/store.hpp>
#include <timewarp/world/snapshot.hpp>

#include <bit>
#include <optional>
#include <vector>

namespace timewarp::detail {

/// The most that the authority's edits of one frame take when they travel.
inline constexpr std::size_t max_edit_bytes = 256 << 10;

/// Gives every place of a ring room for the largest edits so far, unless those are unusually large. So all
/// stop allocating at once, and not each when its turn comes.
class EditRoom {
public:
    template <class T, class EditsOf> void fit(std::size_t size, Ring<T>& ring, const EditsOf& edits_of) {
        if (size <= room_ || size > most_room) return;
        room_ = std::bit_ceil(size < least_room ? least_room : size);
        ring.each_place([&](T& value) { edits_of(value).reserve(room_); });
    }

private:
    static constexpr std::size_t least_room = 64;
    static constexpr std::size_t most_room = 1024;

    std::size_t room_ = 0;
};

/// Codes what the authority alone did to the replicated world in one frame, by edits and by authority-only
/// systems: a list of groups, each with its place among the systems. Values are exact, since nothing is
/// rounded before the frame ends, but a reader keeps them to their grids' ranges.
class EditCoder {
public:
    explicit EditCoder(std::shared_ptr<const Schema> schema);

    /// Adds a group with all that makes `before` into the merged `store`, unless they are the same. A value
    /// with a NaN or an infinity outside its quantised fields is left out.
    void write_group(BitWriter& out, std::size_t place, const SnapshotData& before, Store& store);
    static void write_end(BitWriter& out) { out.put_bool(false); }

    /// Whether the bytes are empty or a whole list.
    [[nodiscard]] bool accepts(ByteView edits);

    /// The next group's place, or nothing at the end.
    [[nodiscard]] static std::optional<std::size_t> read_place(BitReader& in);
    /// Carries that group out, unless `store` is null, and lists its entities, unless `changed` is.
    void read_group(BitReader& in, Store* store, std::vector<Entity>* changed = nullptr);

private:
    enum class Kind : std::uint8_t { spawn, set, remove, despawn };

    void read_edit(BitReader& in, Store* store, std::vector<Entity>* changed);

    std::shared_ptr<const Schema> schema_;
    std::vector<ValueCoder> coders_; ///< By type, for those that are replicated.
    Bytes value_;                    ///< The one that is being read.
};

} // namespace timewarp::detail
