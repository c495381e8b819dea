#pragma once

#include "sync/knowledge.hpp"
#include "sync/world_log.hpp"

namespace timewarp::detail {

/// The space that one part of a snapshot may take. Sizes count from the start of the packet.
struct PartRoom {
    std::size_t budget_bits = 0; ///< Passed only to send a snapshot's first entry, so that nothing starves.
    std::size_t packet_bits = 0; ///< Never passed.
    bool another = false;        ///< Whether the budget allows a further part.
};

/// Sends one client the world: what it has not acknowledged, as deltas against what it has, and when that is
/// too much, what has waited longest for its weight.
///
/// For each capture: plan(), then write_part() until that returns false, then write_bulk() if wants_bulk().
class Replicator {
public:
    /// Gives an entity's share of the budget, or 0 if the client must not know of it.
    using Weight = FunctionRef<float(Entity)>;

    /// What ends a part.
    static constexpr std::size_t trailer_bits = 16;

    /// The log must outlive it.
    explicit Replicator(WorldLog& world);

    /// Call it for every capture, whether or not anything is sent.
    void plan(Weight weight);
    /// Returns whether another part is to follow.
    [[nodiscard]] bool write_part(BitWriter& out, Sequence sequence, const PartRoom& room);
    /// Of the last snapshot that was written.
    [[nodiscard]] bool left_out_changes() const noexcept { return unlisted_ != Unlisted::unchanged; }

    /// Whether there are records for a reliable message: a large world's first, or any that is over a packet.
    [[nodiscard]] bool wants_bulk() const noexcept { return !bulk_frame_ && !for_bulk_.empty(); }
    /// Writes the body of that message. Follow it with on_bulk_queued() if it was queued.
    void write_bulk(BitWriter& out);
    /// `end` is where the message ends in its stream, and `delivered` how much of that has arrived.
    void on_bulk_queued(std::uint64_t end);
    void on_bulk_progress(std::uint64_t delivered);

    void on_ack(Sequence sequence) { knowledge_.on_ack(sequence); }

private:
    struct Candidate {
        float priority;
        bool departure;
        std::uint32_t index; ///< A handle, or a place among the departures.
        Unlisted if_left_out;
    };

    void consider(Handle handle, Weight weight);
    void move_large_world_to_bulk();
    [[nodiscard]] bool write_entry(BitWriter& out, const Candidate& candidate);
    [[nodiscard]] bool write_record(BitWriter& out, Handle handle, std::optional<Frame> baseline);
    [[nodiscard]] std::optional<Frame> baseline_for(Handle handle);
    void note_sent(Sequence sequence, const Candidate& candidate);
    void pass(const Candidate& candidate, bool sent);
    [[nodiscard]] bool more_to_say() const noexcept;

    WorldLog* world_;
    Knowledge knowledge_;
    bool first_plan_ = true;
    std::vector<Handle> for_bulk_;
    std::optional<Frame> bulk_frame_; ///< Of the message that is under way.
    std::uint64_t bulk_end_ = 0;

    std::vector<Candidate> candidates_; ///< The most urgent first.
    std::size_t next_ = 0;
    std::size_t changes_left_ = 0;
    std::size_t parts_ = 0;
    bool sent_any_ = false;
    Unlisted unlisted_ = Unlisted::unchanged;
    Unlisted planned_ = Unlisted::unchanged; ///< What unlisted_ will be if all remaining candidates are sent.
    std::optional<Frame> baseline_;
    std::int64_t previous_handle_ = -1;
};

} // namespace timewarp::detail
