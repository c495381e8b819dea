#pragma once

#include <timewarp/base/result.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace timewarp {

/// A 256-bit secret, shared by a back end and its servers, or by peers. Its memory is wiped when it goes.
class Key {
public:
    /// In bytes.
    static constexpr std::size_t size = 32;

    /// A copy of a secret that you hold. Wiping the original is up to you.
    explicit Key(const std::array<std::byte, size>& bytes) noexcept : bytes_(bytes) {}
    Key(const Key&) = default;
    Key& operator=(const Key&) = default;
    ~Key();

    /// A new key from the system's randomness.
    [[nodiscard]] static Key generate();

    /// Reads what a key file holds: 64 hexadecimal digits or their Base64, however an editor saved them, or
    /// the 32 bytes themselves. A key of all zeros is refused. A failure never quotes the text.
    static Result<Key> parse(std::string_view text);

    /// Parses the file at `path`. A failure names the file.
    static Result<Key> load(const std::string& path);

    /// Writes a new key file that only its owner can read, and gives its size. It never replaces a file.
    Result<std::size_t> save(const std::string& path) const;

    /// 64 hexadecimal digits, for a key file. Keep them out of logs and command lines.
    [[nodiscard]] std::string to_hex() const;

    [[nodiscard]] const std::array<std::byte, size>& bytes() const noexcept { return bytes_; }

private:
    std::array<std::byte, size> bytes_;
};

} // namespace timewarp
