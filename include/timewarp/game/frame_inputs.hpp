#pragma once

#include <timewarp/codec/encoded.hpp>

#include <cstdint>
#include <vector>

namespace timewarp {

/// A seat in the match, from 0 to below GameOptions::max_players. Sessions give seats to clients, peers and
/// bots.
using Player = int;

/// How far behind its frame an input's player was seeing the world, in 256ths of a frame.
using ViewLag = std::uint16_t;
/// The ViewLag of one whole frame.
inline constexpr int view_lag_per_frame = 256;

/// Like Encoded, but smaller, since a session holds thousands. At least 15 bytes are held in place.
using EncodedInput = BasicEncoded<15>;

/// All that the systems can see of one player in one frame.
struct PlayerInput {
    EncodedInput value{};     ///< Of the game's input type. Empty is taken for that type's default.
    ViewLag view_lag = 0;     ///< Always 0 in a game without lag compensation.
    bool guessed = false;     ///< The authority did not have the real input in time.
    bool joined = false;      ///< The seat is taken in this frame.
    bool left = false;        ///< It is given up in this frame, and before any join.
    EncodedInput join_data{}; ///< With `joined`, of the game's join data type. Empty is its default.

    friend bool operator==(const PlayerInput&, const PlayerInput&) = default;
};

/// An order to the systems that is no player's input, such as an operator's "restart".
struct Command {
    std::uint16_t type = 0; ///< The type's place among the game's commands, by name.
    Encoded value{};        ///< Of that type.

    friend bool operator==(const Command&, const Command&) = default;
};

/// The most commands that one frame can have.
inline constexpr std::size_t max_commands_per_frame = 256;

/// Everything from outside that the systems of one frame see. It is stored, compared, relayed and recorded as
/// one unit.
struct FrameInputs {
    std::vector<PlayerInput> players{}; ///< One for each of the game's `max_players`.
    std::vector<Command> commands{};    ///< In their order of arrival.

    friend bool operator==(const FrameInputs&, const FrameInputs&) = default;
};

} // namespace timewarp
