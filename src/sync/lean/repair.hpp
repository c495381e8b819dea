#pragma once

#include "sync/world_log.hpp"

/// A client names a state of its own by the hashes of its parts. The server answers with the entities of the
/// parts that hash otherwise in its world, and the two together are the server's state.
namespace timewarp::detail {

inline constexpr unsigned max_part_bits = 11;

/// What a client sends.
struct RepairRequest {
    Frame stint = 0;  ///< In which it is made. See Arbiter.
    Frame number = 0; ///< Counts a match's requests.
    /// The frame that is wanted. Without one, or if the server no longer has it, that is its latest.
    std::optional<Frame> frame{};
    std::vector<std::uint32_t> hashes{}; ///< By part. Their count is a power of two.

    /// Overwrites `hashes` with those of `state`.
    void describe(const SnapshotData& state, RecordCoder& coder);

    void write(BitWriter& out) const;
    /// Refuses `in` for bad bits.
    void read(BitReader& in);
};

/// Writes the answer, which starts with the request's number. False, with `out` half written, if it would
/// hold a number that is not finite, or, before any entity is written, if it could be over 16 MiB. It uses up
/// the request's hashes.
[[nodiscard]] bool write_repair(BitWriter& out, RepairRequest& request, WorldLog& world);

/// Reads the rest of the answer to a request that described `ours` in `parts`, and overwrites `theirs` with
/// the server's state. Refuses `in` for bad bits.
void read_repair(BitReader& in, const SnapshotData& ours, std::size_t parts, RecordCoder& coder,
                 SnapshotData& theirs);

} // namespace timewarp::detail
