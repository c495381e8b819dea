#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/bytes.hpp>
#include <timewarp/world/entity.hpp>

#include <array>
#include <optional>
#include <vector>

namespace timewarp::detail {

/// A small number for an entity, which an EntityVersions gives out again once it has forgotten that entity.
using Handle = std::uint32_t;

/// The most entities that are replicated, counting the resources' row and those that went within the history.
inline constexpr std::size_t max_replicated_entities = std::size_t{1} << 20;

/// What an entity was from one frame on.
struct Version {
    Frame frame = -1;
    /// Nothing if it was gone, or if nothing is known of it that early. Valid until the next add().
    std::optional<ByteView> record{};
};

/// The recent versions of each entity, the resources' row among them: at the server all that it had, at a
/// client those that have arrived. Deltas are made and read against these. Memory follows changes, not world
/// size.
class EntityVersions {
public:
    /// The most that the records may take.
    static constexpr std::size_t max_bytes = std::size_t{1} << 30;

    struct Listing {
        Entity entity;
        Handle handle;
    };

    EntityVersions();

    /// Versions may come in any order; a second for one frame is ignored. Returns nothing, and adds none,
    /// past max_replicated_entities or max_bytes. `record` must not be one of this object's own.
    std::optional<Handle> add(Entity entity, Frame frame, const std::optional<ByteView>& record);
    /// The same for a handle that is in use.
    [[nodiscard]] bool add_to(Handle handle, Frame frame, const std::optional<ByteView>& record);

    /// Every entity that has a version, ascending. Valid until the next add().
    [[nodiscard]] const std::vector<Listing>& entities() const noexcept;
    [[nodiscard]] std::optional<Handle> find(Entity entity) const noexcept;
    /// Whether a handle that was once given to `entity` is still in use for it.
    [[nodiscard]] bool names(Handle handle, Entity entity) const noexcept {
        return tracks_[handle].entity == entity && tracks_[handle].newest != none;
    }

    /// All handles are below this.
    [[nodiscard]] Handle handles() const noexcept { return static_cast<Handle>(tracks_.size()); }
    /// Meaningless for a handle that is not in use, which has no version.
    [[nodiscard]] Entity entity(Handle handle) const noexcept { return tracks_[handle].entity; }
    /// The latest version at or before `frame`.
    [[nodiscard]] Version at(Handle handle, Frame frame) const noexcept;

    /// Each asks for what reading a packet of deltas will need of a small world. The second reads what the
    /// first has asked for, so other work is best done between them.
    void prefetch_nodes() const noexcept;
    void prefetch_records() const noexcept;

    /// Forgets what only frames before `horizon` need, and the entities that were gone by then.
    void forget_before(Frame horizon);

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Node {
        Frame frame = 0;
        std::uint32_t older = none;
        std::uint32_t newer = none;
        std::uint32_t offset = none; ///< In arena_; none if the entity was gone.
        std::uint32_t size = 0;
    };
    struct Track {
        Entity entity;
        std::uint32_t newest = none;
        std::uint32_t oldest = none;
        /// Where the last look into the past ended. Baselines move slowly, so the next starts from there.
        mutable std::uint32_t finger = none;
    };

    [[nodiscard]] bool has_room(const std::optional<ByteView>& record) const noexcept;
    [[nodiscard]] std::optional<Handle> obtain(Entity entity);
    void link(Handle handle, Frame frame, const std::optional<ByteView>& record);
    void merge_newcomers() const noexcept;
    [[nodiscard]] std::uint32_t node_at(Handle handle, Frame frame) const noexcept;
    [[nodiscard]] std::uint32_t make_node(Frame frame, const std::optional<ByteView>& record);
    [[nodiscard]] std::span<const Track> tracks_to_prefetch() const noexcept;
    void prefetch_after(const Node& node) const noexcept;
    void drop_oldest(Track& track) noexcept;

    mutable std::vector<Listing> listings_; ///< Ascending, with room for the newcomers.
    /// Ascending too. They join the rest in batches, or entities that came in descending order would each
    /// move all the others, and a faulty server could hold a client up for minutes.
    mutable std::vector<Listing> newcomers_;
    std::vector<Track> tracks_;
    std::vector<Handle> free_handles_;
    std::vector<Node> nodes_;
    Bytes arena_;
    /// Free nodes, linked by `older`, each list with blocks of one power of two. The first has no blocks.
    std::array<std::uint32_t, 33> free_nodes_{};
};

} // namespace timewarp::detail
