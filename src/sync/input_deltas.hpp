#pragma once

#include "sync/transcoder.hpp"

#include <timewarp/game/frame_inputs.hpp>

#include <array>
#include <vector>

namespace timewarp::detail {

/// Codes one input's value against another's. Every packet repeats each change until it is acknowledged, and
/// a server sends it to every client, so the bits of the latest short ones are kept. The type must outlive
/// it.
class InputDeltas {
public:
    explicit InputDeltas(const TypeInfo& type);

    void write(BitWriter& out, const EncodedInput& from, const EncodedInput& to);
    /// Changes `value`. If the bits are malformed, or the result is over max_input_bytes, `in` is refused.
    void read(BitReader& in, EncodedInput& value);
    /// Before a packet: asks for the changes that were read since the last call, as most will be again.
    void expect_repeats() noexcept;

private:
    static constexpr unsigned place_bits = 7;

    struct Change {
        EncodedInput from;
        EncodedInput to;
        std::uint64_t bits = 0;
        unsigned bit_count = 0; ///< Zero until it holds one.
    };

    [[nodiscard]] Change& place_for(ByteView from, std::uint64_t hint) noexcept;

    Transcoder values_;
    std::vector<Change> changes_;
    std::array<std::uint64_t, (1U << place_bits) / 64> used_{}; ///< A bit for each of them.
};

} // namespace timewarp::detail
