#pragma once

#include <timewarp/codec/bytes.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace timewarp {

namespace detail {

[[nodiscard]] bool equal_bytes(ByteView a, ByteView b) noexcept;
/// `bytes` may be a part of `to`.
void assign_bytes(Bytes& to, ByteView bytes);
[[nodiscard]] Bytes copy_with_room(const Bytes& bytes);

} // namespace detail

template <std::size_t InPlace> class BasicEncoded;

/// What encode() gives. At least 48 bytes are held in place.
using Encoded = BasicEncoded<48>;

/// The encoding of one value. Up to `InPlace` bytes are held in place, and assignment reuses what was
/// allocated. Those of any two sizes convert to each other, and compare. Name it by its aliases, Encoded and
/// EncodedInput, whose sizes may grow.
template <std::size_t InPlace> class alignas(void*) BasicEncoded {
public:
    /// The most bytes that need no allocation.
    static constexpr std::size_t in_place = InPlace;

    /// No bytes, which is also the encoding of an empty struct.
    BasicEncoded() = default;
    /// A copy of `bytes`.
    explicit BasicEncoded(ByteView bytes) { assign(bytes); }
    /// A copy of the bytes of `other`.
    template <std::size_t Other> BasicEncoded(const BasicEncoded<Other>& other) { // NOLINT(*-explicit-*)
        assign(other.bytes());
    }
    BasicEncoded(const BasicEncoded& other) {
        if (other.spilt()) {
            spill(detail::copy_with_room(other.heap()));
        } else {
            held_ = other.held_;
        }
    }
    BasicEncoded(BasicEncoded&& other) noexcept : held_(std::exchange(other.held_, {})) {}
    BasicEncoded& operator=(const BasicEncoded& other) { // NOLINT(*-self-assignment, cert-oop54-cpp)
        if (spilt() || other.spilt()) [[unlikely]] {
            assign(other.bytes());
        } else {
            held_ = other.held_;
        }
        return *this;
    }
    /// Copies the bytes of `other`.
    template <std::size_t Other> BasicEncoded& operator=(const BasicEncoded<Other>& other) {
        assign(other.bytes());
        return *this;
    }
    BasicEncoded& operator=(BasicEncoded&& other) noexcept {
        std::swap(held_, other.held_);
        return *this;
    }
    ~BasicEncoded() {
        if (spilt()) delete &heap();
    }

    /// Valid until this object changes or moves.
    [[nodiscard]] ByteView bytes() const noexcept {
        return spilt() ? ByteView(heap()) : ByteView(held_.bytes.data(), held_.size);
    }
    /// Whether there are no bytes.
    [[nodiscard]] bool empty() const noexcept { return bytes().empty(); }

    /// Replaces the bytes with a copy of `bytes`, which may be a part of them.
    void assign(ByteView bytes) {
        if (spilt()) return detail::assign_bytes(heap(), bytes);
        if (bytes.size() > InPlace) return spill({bytes.begin(), bytes.end()});
        std::byte* const to = held_.bytes.data();
        if (!bytes.empty()) std::memmove(to, bytes.data(), bytes.size());
        if (bytes.size() < held_.size) std::memset(to + bytes.size(), 0, InPlace - bytes.size());
        held_.size = static_cast<std::uint8_t>(bytes.size());
    }
    /// Drops the bytes, but keeps their memory.
    void clear() noexcept {
        if (spilt()) return heap().clear();
        held_ = {};
    }
    /// Makes room for `size` bytes. Copies get that room too, up to 256 bytes.
    void reserve(std::size_t size) {
        if (!spilt() && size > InPlace) spill({held_.bytes.data(), held_.bytes.data() + held_.size});
        if (spilt()) heap().reserve(size);
    }

    /// Two values of one type match exactly when their encodings are equal.
    template <std::size_t Other>
    [[nodiscard]] bool operator==(const BasicEncoded<Other>& other) const noexcept {
        if constexpr (Other == InPlace) {
            if (std::memcmp(&held_, &other.held_, sizeof held_) == 0) return true;
            if (!spilt() && !other.spilt()) return false;
        }
        return detail::equal_bytes(bytes(), other.bytes());
    }

private:
    template <class T> friend Encoded encode(const T& value);

    static constexpr std::uint8_t on_heap = UINT8_MAX;
    static_assert(InPlace >= sizeof(void*) && InPlace < on_heap);

    /// Zeros follow the bytes, so that two are copied and compared a word at a time.
    struct Held {
        std::array<std::byte, InPlace> bytes{}; ///< Or, if `size` is `on_heap`, a pointer that owns them.
        std::uint8_t size = 0;
    };

    [[nodiscard]] bool spilt() const noexcept { return held_.size == on_heap; }
    [[nodiscard]] Bytes& heap() const noexcept {
        void* pointer = nullptr;
        std::memcpy(static_cast<void*>(&pointer), held_.bytes.data(), sizeof pointer);
        return *static_cast<Bytes*>(pointer);
    }
    void spill(Bytes bytes) {
        const void* const pointer = new Bytes(std::move(bytes));
        std::memcpy(held_.bytes.data(), static_cast<const void*>(&pointer), sizeof pointer);
        held_.size = on_heap;
    }

    Held held_;
};

} // namespace timewarp
