#pragma once

#include "sync/transcoder.hpp"

#include <timewarp/world/snapshot.hpp>

#include <vector>

/// A record is all that is replicated of one entity, or of the resources: the encodings of its values, by
/// type.
namespace timewarp::detail {

/// What an entry in a list of entities says.
enum class EntryKind : std::uint8_t {
    delta,     ///< A handle, and its record against the list's baseline.
    own_delta, ///< A handle, a baseline of its own, and its record against that.
    whole,     ///< A handle, the entity that it stands for, and its record.
    gone,      ///< An entity.
    end,
};
void put_entry_kind(BitWriter& out, EntryKind kind);
[[nodiscard]] EntryKind get_entry_kind(BitReader& in);

/// How much a snapshot tells of the entities that it does not list, once all its parts have come.
enum class Unlisted : std::uint8_t {
    unchanged, ///< Each is as the client last had it.
    existing,  ///< Some have changed, but the client knows of every one that exists.
    unknown,
};

inline constexpr std::size_t max_snapshot_parts = 64;

/// Makes records of a snapshot and snapshots of records, and codes them for packets. The schema must outlive
/// it.
class RecordCoder {
public:
    explicit RecordCoder(const Schema& schema);

    /// Valid until the next call of this or read().
    [[nodiscard]] ByteView record_of(const SnapshotData& snapshot, Entity entity);
    /// Adds an entity, which must be above those that the snapshot has.
    void append(SnapshotData& snapshot, Entity entity, ByteView record);

    /// Returns null, or the type of a value that cannot be sent as it is not finite; `out` is then half
    /// written.
    const StateType* write(BitWriter& out, ByteView record, const std::optional<ByteView>& baseline);
    /// Valid until the next call of this or record_of(). If there is no such record for `entity`, `in` is
    /// refused.
    [[nodiscard]] ByteView read(BitReader& in, Entity entity, const std::optional<ByteView>& baseline);

private:
    [[nodiscard]] ByteView record() const noexcept { return {record_.data(), record_size_}; }
    [[nodiscard]] std::byte* extend(std::size_t bytes);
    void add_values(ByteView record);
    void add_value(TypeId type, ByteView value);

    /// The first is for a record with the types of its baseline.
    void read_changes(BitReader& in, ByteView baseline);
    void read_afresh(BitReader& in, Entity entity, ByteView baseline);
    void read_types(BitReader& in, Entity entity);

    const Schema* schema_;
    std::vector<Transcoder> coders_; ///< By type, for those that are replicated.
    std::vector<TypeId> types_;
    Bytes record_; ///< Room for the record that is being made.
    std::size_t record_size_ = 0;
};

} // namespace timewarp::detail
