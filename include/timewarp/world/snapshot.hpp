#pragma once

#include <timewarp/base/status.hpp>
#include <timewarp/base/time.hpp>
#include <timewarp/codec/bytes.hpp>
#include <timewarp/world/coverage.hpp>
#include <timewarp/world/detail/column_view.hpp>
#include <timewarp/world/detail/schema.hpp>

#include <memory>
#include <span>
#include <vector>

namespace timewarp {

class Snapshot;

namespace detail {

struct SnapshotColumn {
    std::vector<Entity> ids;
    ValueArray values;

    [[nodiscard]] ColumnView view() const noexcept { return {ids, &values}; }
};

/// The inside of a Snapshot. Whoever fills it keeps each column's ids ascending and covered, and those of
/// components among those of the column Schema::alive().
struct SnapshotData {
    explicit SnapshotData(std::shared_ptr<const Schema> types);
    SnapshotData(const SnapshotData&) = default;
    SnapshotData(SnapshotData&&) noexcept = default;
    SnapshotData& operator=(const SnapshotData& other);
    SnapshotData& operator=(SnapshotData&& other) noexcept;
    ~SnapshotData() = default;

    /// Empties it and keeps its memory.
    void clear() noexcept;

    std::shared_ptr<const Schema> schema;
    Frame frame = 0;
    Coverage coverage;
    std::vector<SnapshotColumn> columns; ///< One for each type that rolls back, by TypeId.
};

[[nodiscard]] inline Snapshot make_snapshot(std::shared_ptr<const Schema> schema);
[[nodiscard]] inline SnapshotData& data_of(Snapshot& snapshot) noexcept;
[[nodiscard]] inline const SnapshotData& data_of(const Snapshot& snapshot) noexcept;

} // namespace detail

/// The values of a world at the end of one frame, within a Coverage. What is covered and not here is absent;
/// of the rest it says nothing. Timeline::snapshot() takes one and Timeline::blank_snapshot() starts one.
class Snapshot {
public:
    /// The frame whose end it describes.
    [[nodiscard]] Frame frame() const noexcept { return data_.frame; }
    [[nodiscard]] const Coverage& coverage() const noexcept { return data_.coverage; }

    /// The covered entities that are alive, ascending.
    [[nodiscard]] std::span<const Entity> entities() const noexcept {
        return data_.columns[data_.schema->alive()].ids;
    }

    /// Null if the value is absent or not covered.
    template <class T> [[nodiscard]] const T* find(Entity entity) const {
        return static_cast<const T*>(find(entity, type_key<T>));
    }
    /// Null if the resource is not covered.
    template <class T> [[nodiscard]] const T* find_resource() const {
        return static_cast<const T*>(find(Entity{}, resource_key<T>));
    }
    /// The untyped form. A resource is reached by its key and the null entity.
    [[nodiscard]] const void* find(Entity entity, const TypeKey& type) const;

    /// Says that the entity is alive and has this value, rounded. Misuse if either is not covered.
    /// Adding entities in ascending id is the quickest.
    template <class T> void set(Entity entity, const T& value) { set(entity, type_key<T>, &value); }
    /// Likewise for a resource.
    template <class T> void set_resource(const T& value) { set(Entity{}, resource_key<T>, &value); }
    /// The untyped form.
    void set(Entity entity, const TypeKey& type, const void* value);

    /// Equal to Timeline::checksum(frame(), coverage()) on a timeline that agrees with it.
    [[nodiscard]] std::uint64_t checksum() const;

    /// The whole snapshot as bytes. Misuse if a container in it is over the encoding's limits.
    [[nodiscard]] Bytes encode() const;

    /// Replaces this with what encode() made of a snapshot of the same game. Other bytes, and numbers that
    /// are not finite, give Status::malformed and change nothing.
    [[nodiscard]] Status decode(ByteView bytes);

private:
    friend Snapshot detail::make_snapshot(std::shared_ptr<const detail::Schema> schema);
    friend detail::SnapshotData& detail::data_of(Snapshot& snapshot) noexcept;
    friend const detail::SnapshotData& detail::data_of(const Snapshot& snapshot) noexcept;

    explicit Snapshot(std::shared_ptr<const detail::Schema> schema) : data_(std::move(schema)) {}

    detail::SnapshotData data_;
};

inline Snapshot detail::make_snapshot(std::shared_ptr<const Schema> schema) {
    return Snapshot(std::move(schema));
}

inline detail::SnapshotData& detail::data_of(Snapshot& snapshot) noexcept {
    return snapshot.data_;
}

inline const detail::SnapshotData& detail::data_of(const Snapshot& snapshot) noexcept {
    return snapshot.data_;
}

} // namespace timewarp
