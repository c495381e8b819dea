#pragma once

#include <timewarp/codec/encode.hpp>
#include <timewarp/net/host.hpp>
#include <timewarp/world/type_key.hpp>

#include <optional>

namespace timewarp {

/// The most that one message's encoding may take.
inline constexpr std::size_t max_message_bytes = 16'000;

/// A reliable message that has arrived: a valid encoding, with no NaN or infinity, of a type that was given
/// to Game::message().
struct Message {
    ClientId from = the_server; ///< At a client, always the_server.
    TypeKey type{};
    Encoded value{};

    /// The value, if this is a T.
    template <class T> [[nodiscard]] std::optional<T> as() const {
        return type == type_key<T> ? decode<T>(value.bytes()) : std::nullopt;
    }
};

} // namespace timewarp
