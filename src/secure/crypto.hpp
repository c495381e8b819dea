#pragma once

#include <timewarp/codec/bytes.hpp>
#include <timewarp/secure/key.hpp>

#include <cstdint>
#include <optional>

// All that the library asks of libsodium, in terms of spans.

namespace timewarp::detail {

/// What sealing adds.
inline constexpr std::size_t tag_bytes = 16;

using Tag = std::array<std::byte, tag_bytes>;
using LongNonce = std::array<std::byte, 24>;

/// Call it before anything else here that takes a key. Any thread may, any number of times.
void start_crypto();

/// The key that everybody knows: an open server's, and the value of a key that has yet to be read.
[[nodiscard]] inline Key zero_key() {
    return Key(std::array<std::byte, Key::size>{});
}

void fill_random(std::span<std::byte> out);
[[nodiscard]] std::uint64_t random_number();

/// Zeroes memory in a way that the compiler cannot skip.
void wipe(std::span<std::byte> secret) noexcept;

/// Takes the same time wherever they differ.
[[nodiscard]] bool same_tag(const Tag& a, const Tag& b) noexcept;

/// ChaCha20-Poly1305 (IETF). `out` is tag_bytes longer than `plain`. Never use a sequence twice with one key.
void seal(std::span<std::byte> out, ByteView plain, ByteView associated, std::uint64_t sequence,
          const Key& key);
/// The plain text, at the start of `out`; or nothing if anything differs from what seal() was given.
[[nodiscard]] std::optional<ByteView> unseal(std::span<std::byte> out, ByteView sealed, ByteView associated,
                                             std::uint64_t sequence, const Key& key);

/// The same with XChaCha20-Poly1305, whose nonce is long enough to draw at random.
void seal(std::span<std::byte> out, ByteView plain, ByteView associated, const LongNonce& nonce,
          const Key& key);
[[nodiscard]] std::optional<ByteView> unseal(std::span<std::byte> out, ByteView sealed, ByteView associated,
                                             const LongNonce& nonce, const Key& key);

/// Keyed BLAKE2b, as a tag or as a new key. The two are unrelated even for the same message.
[[nodiscard]] Tag tag_of(ByteView message, const Key& key);
[[nodiscard]] Key derive_key(ByteView message, const Key& key);

[[nodiscard]] std::string encode_hex(ByteView bytes);
[[nodiscard]] std::string encode_base64(ByteView bytes);
/// True if `text`, white space aside, spells exactly enough bytes to fill `out`.
[[nodiscard]] bool decode_hex(std::span<std::byte> out, std::string_view text);
/// The same for either alphabet of Base64, padded or not.
[[nodiscard]] bool decode_base64(std::span<std::byte> out, std::string_view text);

} // namespace timewarp::detail
