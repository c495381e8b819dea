#include "net/message_channel.hpp"

#include <timewarp/base/fail.hpp>

#include <array>

// In the stream, each message follows its size: seven bits a byte, lowest first, with the top bit set if
// another byte follows.

namespace timewarp::detail {
namespace {

constexpr std::size_t max_size_bytes = 5;
/// A quarter of what an offset's bits can tell apart, so that an old piece never looks new.
constexpr std::size_t max_window = std::size_t{1} << (piece_offset_bits - 2);

} // namespace

MessageChannel::MessageChannel(const ChannelLimits& limits)
    : limits_(limits), sender_(limits.window), receiver_(limits.window) {
    if (limits.window == 0 || limits.window > max_window)
        fail("A channel's window must be from 1 byte to 4 MiB.");
    if (limits.max_message > INT32_MAX || limits.max_queued < limits.max_message + max_size_bytes) {
        fail("A channel's max_message must be under 2 GiB, and its max_queued at least 5 bytes more.");
    }
    message_.reserve(256);
}

Status MessageChannel::send(ByteView message) {
    if (message.size() > limits_.max_message) return Status::too_large;
    std::array<std::byte, max_size_bytes> size{};
    std::size_t used = 0;
    for (std::size_t rest = message.size(); used == 0 || rest > 0; rest >>= 7) {
        size[used++] = static_cast<std::byte>((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0));
    }
    if (queued_bytes() + used + message.size() > limits_.max_queued) return Status::full;
    sender_.append(ByteView(size).first(used));
    sender_.append(message);
    return Status::ok;
}

std::size_t MessageChannel::write(BitWriter& out, std::size_t room_bits, Sequence sequence) {
    return sender_.write(out, room_bits, sequence);
}

std::optional<ByteView> MessageChannel::receive() {
    if (!size_known_ && !read_size()) return std::nullopt;
    // The message grows as its bytes come, so a size alone costs no memory.
    while (message_.size() < size_) {
        const ByteView next = receiver_.take(static_cast<std::size_t>(size_) - message_.size());
        if (next.empty()) return std::nullopt;
        message_.insert(message_.end(), next.begin(), next.end());
    }
    size_known_ = false;
    size_ = size_bits_ = 0;
    return message_;
}

bool MessageChannel::read_size() {
    message_.clear();
    if (message_.capacity() > 2 * limits_.window) message_ = Bytes();
    while (!size_known_ && !broken_) {
        const ByteView next = receiver_.take(1);
        if (next.empty()) break;
        const auto byte = std::to_integer<std::uint64_t>(next[0]);
        size_ |= (byte & 0x7f) << size_bits_;
        size_bits_ += 7;
        broken_ = size_ > limits_.max_message || size_bits_ > 7 * max_size_bytes;
        size_known_ = !broken_ && byte < 0x80;
    }
    return size_known_;
}

double MessageChannel::progress() const noexcept {
    return size_known_ ? static_cast<double>(message_.size()) / static_cast<double>(size_) : 0;
}

} // namespace timewarp::detail
