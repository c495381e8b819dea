#pragma once

#include <timewarp/codec/detail/bits.hpp>

#include <cstdint>
#include <vector>

namespace timewarp::detail {

/// Puts a StreamSender's pieces back in order, in a ring of the window's size.
class StreamReceiver {
public:
    explicit StreamReceiver(std::size_t window);

    /// False if the pieces are malformed, or lie more than the window past what has been taken.
    [[nodiscard]] bool read(BitReader& in);

    /// Up to `most` of the next bytes, valid until the next read(). Empty when the next one has not come.
    [[nodiscard]] ByteView take(std::size_t most);

private:
    std::size_t window_;
    std::int64_t taken_ = 0;
    Bytes ring_;
    std::vector<bool> present_;
};

} // namespace timewarp::detail
