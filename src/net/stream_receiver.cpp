#include "net/stream_receiver.hpp"

#include "net/stream_sender.hpp"

#include <array>

namespace timewarp::detail {

StreamReceiver::StreamReceiver(std::size_t window) : window_(window) {
    // A larger one is for transfers, and is made when the first comes.
    if (window > 64 << 10) return;
    ring_.reserve(window);
    present_.reserve(window);
}

bool StreamReceiver::read(BitReader& in) {
    while (in.get_bool()) {
        const std::int64_t ahead = sign_extend(in.get(piece_offset_bits) - taken_, piece_offset_bits);
        const auto size = static_cast<std::int64_t>(in.get(piece_size_bits)) + 1;
        std::array<std::byte, std::size_t{1} << piece_size_bits> piece; // NOLINT: filled before it is read
        in.get_bytes(std::span(piece).first(size));
        if (!in.ok() || taken_ + ahead < 0 || ahead + size > static_cast<std::int64_t>(window_)) return false;

        ring_.resize(window_);
        present_.resize(window_);
        const std::int64_t repeated = std::max<std::int64_t>(0, -ahead);
        auto at = static_cast<std::size_t>((taken_ + ahead + repeated) % window_);
        for (std::int64_t i = repeated; i < size; ++i) {
            ring_[at] = piece[i];
            present_[at] = true;
            if (++at == window_) at = 0;
        }
    }
    return in.ok();
}

ByteView StreamReceiver::take(std::size_t most) {
    const auto start = static_cast<std::size_t>(taken_ % window_);
    std::size_t end = start;
    while (end < ring_.size() && end - start < most && present_[end]) present_[end++] = false;
    taken_ += static_cast<std::int64_t>(end - start);
    return ByteView(ring_).subspan(start, end - start);
}

} // namespace timewarp::detail
