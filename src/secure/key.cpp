#include "base/files.hpp"
#include "secure/crypto.hpp"
#include "secure/secret_file.hpp"

#include <timewarp/secure/key.hpp>

#include <algorithm>

namespace timewarp {
namespace {

using namespace detail;

/// Thirty-two characters of text are a password or half a key, and not the key's own bytes.
bool is_raw_key(std::string_view saved) {
    const auto is_text = [](char c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\r' || c == '\t'; };
    return saved.size() == Key::size && !std::ranges::all_of(saved, is_text);
}

} // namespace

Key::~Key() {
    wipe(bytes_);
}

Key Key::generate() {
    Key key = zero_key();
    fill_random(key.bytes_);
    return key;
}

Result<Key> Key::parse(std::string_view text) {
    Key key = zero_key();
    if (is_raw_key(text)) {
        std::ranges::copy(std::as_bytes(std::span(text)), key.bytes_.begin());
    } else if (const std::string digits = secret_text(text);
               !decode_hex(key.bytes_, digits) && !decode_base64(key.bytes_, digits)) {
        return Failure{
            "not a key; it must hold 32 bytes, as 64 hexadecimal digits or in Base64, and nothing else"};
    }
    if (key.bytes_ == zero_key().bytes_)
        return Failure{"the key is all zeros, which everybody knows; make a new one"};
    return key;
}

Result<Key> Key::load(const std::string& path) {
    return load_file<Key>("key file", path, max_secret_file_bytes, parse);
}

Result<std::size_t> Key::save(const std::string& path) const {
    return save_secret("key file", path, to_hex(), IfExists::refuse);
}

std::string Key::to_hex() const {
    return encode_hex(bytes_);
}

} // namespace timewarp
