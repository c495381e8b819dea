#pragma once

#include <timewarp/codec/bytes.hpp>

#include <algorithm>
#include <cstdint>

namespace timewarp::detail {

/// Fills a buffer, which the caller has made large enough, with little-endian fields of whole bytes.
class WireWriter {
public:
    explicit WireWriter(std::span<std::byte> buffer) noexcept : buffer_(buffer) {}

    /// The low `size` bytes of `value`.
    WireWriter& put(std::uint64_t value, std::size_t size) noexcept {
        for (std::size_t i = 0; i < size; ++i) buffer_[used_++] = static_cast<std::byte>(value >> (8 * i));
        return *this;
    }
    WireWriter& put(ByteView bytes) noexcept {
        std::ranges::copy(bytes, extend(bytes.size()).begin());
        return *this;
    }
    /// The next `size` bytes, for the caller to fill.
    std::span<std::byte> extend(std::size_t size) noexcept {
        used_ += size;
        return buffer_.subspan(used_ - size, size);
    }

    [[nodiscard]] ByteView written() const noexcept { return buffer_.first(used_); }

private:
    std::span<std::byte> buffer_;
    std::size_t used_ = 0;
};

/// Reads what a WireWriter wrote. Past the end it gives zeros and empty views.
class WireReader {
public:
    explicit WireReader(ByteView bytes) noexcept : rest_(bytes) {}

    [[nodiscard]] std::uint64_t get(std::size_t size) noexcept {
        std::uint64_t value = 0;
        unsigned shift = 0;
        for (const std::byte byte : take(size)) {
            value |= std::to_integer<std::uint64_t>(byte) << shift;
            shift += 8;
        }
        return value;
    }
    void get(std::span<std::byte> out) noexcept { std::ranges::copy(take(out.size()), out.begin()); }

    [[nodiscard]] ByteView take(std::size_t size) noexcept {
        if (size > rest_.size()) return rest_ = {};
        const ByteView taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }

    [[nodiscard]] ByteView rest() const noexcept { return rest_; }

private:
    ByteView rest_;
};

} // namespace timewarp::detail
