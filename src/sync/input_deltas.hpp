#pragma once

#include "sync/transcoder.hpp"

#include <timewarp/game/frame_inputs.hpp>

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

private:
    struct Change {
        EncodedInput from;
        EncodedInput to;
        std::uint64_t bits = 0;
        unsigned bit_count = 0; ///< Zero until it holds one.
    };

    [[nodiscard]] Change& place_for(ByteView from, std::uint64_t hint) noexcept;

    Transcoder values_;
    std::vector<Change> changes_;
};

} // namespace timewarp::detail
