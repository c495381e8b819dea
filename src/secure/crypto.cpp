#include "secure/crypto.hpp"

#include "net/wire.hpp"

#include <sodium.h>

namespace timewarp::detail {
namespace {

constexpr const char* white_space = " \t\n";

unsigned char* raw(std::span<std::byte> bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

const unsigned char* raw_view(ByteView bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::array<std::byte, 12> nonce_for(std::uint64_t sequence) {
    std::array<std::byte, 12> nonce{};
    WireWriter(nonce).put(0, 4).put(sequence, 8);
    return nonce;
}

template <class Encrypt>
void seal_with(Encrypt encrypt, std::span<std::byte> out, ByteView plain, ByteView associated, ByteView nonce,
               const Key& key) {
    encrypt(raw(out), nullptr, raw_view(plain), plain.size(), raw_view(associated), associated.size(),
            nullptr, raw_view(nonce), raw_view(key.bytes()));
}

template <class Decrypt>
std::optional<ByteView> unseal_with(Decrypt decrypt, std::span<std::byte> out, ByteView sealed,
                                    ByteView associated, ByteView nonce, const Key& key) {
    if (sealed.size() < tag_bytes || sealed.size() - tag_bytes > out.size()) return std::nullopt;
    if (decrypt(raw(out), nullptr, nullptr, raw_view(sealed), sealed.size(), raw_view(associated),
                associated.size(), raw_view(nonce), raw_view(key.bytes())) != 0) {
        return std::nullopt;
    }
    return out.first(sealed.size() - tag_bytes);
}

template <std::size_t Size> std::array<std::byte, Size> keyed_hash(ByteView message, const Key& key) {
    std::array<std::byte, Size> hash{};
    crypto_generichash(raw(hash), Size, raw_view(message), message.size(), raw_view(key.bytes()), Key::size);
    return hash;
}

} // namespace

void start_crypto() {
    if (sodium_init() < 0)
        fail("libsodium could not start. Give the process access to the system's randomness.");
}

void fill_random(std::span<std::byte> out) {
    start_crypto();
    randombytes_buf(out.data(), out.size());
}

std::uint64_t random_number() {
    std::array<std::byte, 8> bytes{};
    fill_random(bytes);
    return WireReader(bytes).get(8);
}

void wipe(std::span<std::byte> secret) noexcept {
    sodium_memzero(secret.data(), secret.size());
}

bool same_tag(const Tag& a, const Tag& b) noexcept {
    return crypto_verify_16(raw_view(a), raw_view(b)) == 0;
}

void seal(std::span<std::byte> out, ByteView plain, ByteView associated, std::uint64_t sequence,
          const Key& key) {
    seal_with(crypto_aead_chacha20poly1305_ietf_encrypt, out, plain, associated, nonce_for(sequence), key);
}

std::optional<ByteView> unseal(std::span<std::byte> out, ByteView sealed, ByteView associated,
                               std::uint64_t sequence, const Key& key) {
    return unseal_with(crypto_aead_chacha20poly1305_ietf_decrypt, out, sealed, associated,
                       nonce_for(sequence), key);
}

void seal(std::span<std::byte> out, ByteView plain, ByteView associated, const LongNonce& nonce,
          const Key& key) {
    seal_with(crypto_aead_xchacha20poly1305_ietf_encrypt, out, plain, associated, nonce, key);
}

std::optional<ByteView> unseal(std::span<std::byte> out, ByteView sealed, ByteView associated,
                               const LongNonce& nonce, const Key& key) {
    return unseal_with(crypto_aead_xchacha20poly1305_ietf_decrypt, out, sealed, associated, nonce, key);
}

Tag tag_of(ByteView message, const Key& key) {
    return keyed_hash<tag_bytes>(message, key);
}

Key derive_key(ByteView message, const Key& key) {
    return Key(keyed_hash<Key::size>(message, key));
}

std::string encode_hex(ByteView bytes) {
    std::string text(2 * bytes.size() + 1, '\0');
    sodium_bin2hex(text.data(), text.size(), raw_view(bytes), bytes.size());
    text.pop_back();
    return text;
}

std::string encode_base64(ByteView bytes) {
    std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
    sodium_bin2base64(text.data(), text.size(), raw_view(bytes), bytes.size(),
                      sodium_base64_VARIANT_ORIGINAL);
    text.pop_back();
    return text;
}

bool decode_hex(std::span<std::byte> out, std::string_view text) {
    std::size_t size = 0;
    return sodium_hex2bin(raw(out), out.size(), text.data(), text.size(), white_space, &size, nullptr) == 0 &&
           size == out.size();
}

bool decode_base64(std::span<std::byte> out, std::string_view text) {
    text = text.substr(0, text.find_last_not_of("= \t\n") + 1);
    const int alphabet = text.find_first_of("-_") == std::string_view::npos
                             ? sodium_base64_VARIANT_ORIGINAL_NO_PADDING
                             : sodium_base64_VARIANT_URLSAFE_NO_PADDING;
    std::size_t size = 0;
    return sodium_base642bin(raw(out), out.size(), text.data(), text.size(), white_space, &size, nullptr,
                             alphabet) == 0 &&
           size == out.size();
}

} // namespace timewarp::detail
