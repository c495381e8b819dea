#pragma once

#include "sync/protocol.hpp"

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/game/frame_inputs.hpp>

#include <string>
#include <vector>

/// What two machines say before they play, and when they part. Each read() refuses its reader for bad bits.
namespace timewarp::detail {

/// One thing that two builds must agree on, such as `component "Health"` and its fields.
struct Trait {
    std::string name;
    std::string value;
};

/// Ordered by name. `depth` says which of the world's types matter: Tracking::unsent between peers.
[[nodiscard]] std::vector<Trait> traits_of(const Rules& rules, Tracking depth);
[[nodiscard]] std::uint64_t fingerprint(const std::vector<Trait>& traits);
/// One line that names the first few differences. `other` is who has `theirs`, such as "the server".
[[nodiscard]] std::string describe_difference(const std::vector<Trait>& ours,
                                              const std::vector<Trait>& theirs, std::string_view other);

/// Whether the game has a join data type that holds anything.
[[nodiscard]] bool takes_join_data(const Rules& rules);
/// Whether the bytes are empty, which stands for the default, or one finite value of the type.
[[nodiscard]] bool is_join_data(const Rules& rules, ByteView bytes);
[[nodiscard]] bool is_config(const Rules& rules, ByteView bytes);

/// A client's first word.
struct Hello {
    std::uint64_t fingerprint = 0;
    std::uint64_t content_hash = 0;
    int players = 0;
    Encoded join_data{};
    bool adaptable = false; ///< If the games differ, it wants the server's terms, and will say hello again.

    void write(BitWriter& out) const;
    [[nodiscard]] static Hello read(BitReader& in);
};

/// The options of a game that its server may choose.
void write_terms(BitWriter& out, const GameOptions& options);
[[nodiscard]] GameOptions read_terms(BitReader& in, GameOptions ours);

/// What a client needs to make a match's timeline.
struct Welcome {
    std::uint64_t seed = 0;
    Encoded config{};
    std::vector<Player> players{};

    void write(BitWriter& out) const;
    [[nodiscard]] static Welcome read(BitReader& in, const Rules& rules);
};

/// Why a connection is being ended.
struct Farewell {
    std::uint8_t reason = 0;
    std::string text{};
    std::vector<Trait> traits{}; ///< The sender's, if the games differ.

    void write(BitWriter& out) const;
    [[nodiscard]] static Farewell read(BitReader& in);
};

} // namespace timewarp::detail
