#pragma once

#include <timewarp/codec/bytes.hpp>

#include <array>
#include <cstddef>
#include <cstring>

namespace timewarp {

/// The encoding of one value. Up to 48 bytes are held in place, and assignment reuses what was allocated.
class Encoded {
public:
    /// No bytes, which is also the encoding of an empty struct.
    Encoded() = default;
    /// A copy of `bytes`.
    explicit Encoded(ByteView bytes) { assign(bytes); }

    /// Valid until this object changes or moves.
    [[nodiscard]] ByteView bytes() const noexcept {
        return large_.empty() ? ByteView(small_.data(), small_size_) : ByteView(large_);
    }
    /// Whether there are no bytes.
    [[nodiscard]] bool empty() const noexcept { return small_size_ == 0 && large_.empty(); }

    /// Replaces the bytes with a copy of `bytes`, which may be a part of them.
    void assign(ByteView bytes) {
        if (bytes.size() > small_.size()) return assign_large(bytes);
        if (!bytes.empty()) std::memmove(small_.data(), bytes.data(), bytes.size());
        small_size_ = bytes.size();
        large_.clear();
    }
    /// Drops the bytes, but keeps their memory.
    void clear() noexcept {
        small_size_ = 0;
        large_.clear();
    }

    /// Two values of one type match exactly when their encodings are equal.
    friend bool operator==(const Encoded& a, const Encoded& b) noexcept { return a.equals(b.bytes()); }

private:
    template <class T> friend Encoded encode(const T& value);

    void assign_large(ByteView bytes);
    [[nodiscard]] bool equals(ByteView other) const noexcept;

    std::array<std::byte, 48> small_{};
    std::size_t small_size_ = 0; // Zero while large_ holds the bytes.
    Bytes large_;
};

} // namespace timewarp
