#pragma once

#include "sync/handshake.hpp"
#include "sync/peers/keying.hpp"
#include "sync/peers/roster.hpp"

#include <timewarp/net/transport.hpp>

#include <optional>
#include <variant>

/// What peers say before they have a link: a call, repeated until it is answered. An answer is never the
/// longer of the two, and its sender keeps nothing until a call shows a cookie, so a forged address gains
/// nothing.
namespace timewarp::detail::peers {

/// What two builds must have in common.
struct Build {
    Build(const Rules& rules, std::uint64_t content);

    std::vector<Trait> traits;
    std::uint64_t fingerprint;
    std::uint64_t content_hash;
};

struct Call {
    std::uint16_t version = protocol_version;
    std::uint64_t nonce = 0; ///< New each time that a peer sets out to connect.
    std::uint8_t line = 0;   ///< Which of the caller's addresses this is for.
    std::uint64_t fingerprint = 0;
    std::uint64_t content_hash = 0;
    std::uint64_t plan = 0; ///< From make_plan(), or 0 if the caller would only join a match.
    Seats seats = 0;        ///< None for a spectator.
    std::uint64_t cookie = 0;
    /// A short hash of each of the caller's traits, once it has heard that the games differ and wants to know
    /// how.
    std::vector<std::uint16_t> trait_hashes{};
};

enum class Verdict : std::uint8_t {
    protocol_differs,
    game_differs,
    content_differs,
    plan_differs,
    interval_differs,
    refused,
    no_room,
    busy,      ///< Call again.
    gathering, ///< It has the same plan, and waits to hear from everybody.
    running,
};

struct Answer {
    std::uint64_t call_nonce = 0;
    std::uint8_t line = 0;
    Verdict verdict = Verdict::busy;
    std::uint64_t nonce = 0;
    Seats seats = 0;
    std::uint64_t founders = 0; ///< A hash of all the founders' nonces, or 0 while some are unknown.
    std::uint64_t cookie = 0;   ///< With `running`: to be shown in the next call, by one who wants the feed.

    std::vector<Trait> other_traits{};     ///< As many as fit of those that the caller lacks.
    std::vector<bool> unknown_traits = {}; ///< By the call's hashes.
};

/// Stands for a match that a caller would start. It is never 0.
[[nodiscard]] std::uint64_t make_plan(std::uint64_t match_hash, Frame checksum_interval) noexcept;
[[nodiscard]] Frame checksum_interval_of(std::uint64_t plan) noexcept;

void send_call(Transport& transport, const Address& to, const Call& call);
/// The `call` gives the answer's `call_nonce` and `line`.
void send_answer(Transport& transport, const Address& to, const Call& call, const Answer& answer);
[[nodiscard]] std::variant<std::monostate, Call, Answer> read_greeting(ByteView datagram);

/// The answer to a caller whose build is not ours.
[[nodiscard]] std::optional<Answer> refuse_other_build(const Call& call, const Build& build);
/// For Call::trait_hashes.
[[nodiscard]] std::vector<std::uint16_t> trait_hashes(const Build& build);
/// One line on how the game of `other`, who gave this answer to a call with trait hashes, differs.
[[nodiscard]] std::string describe_other_game(const Answer& answer, const Build& build,
                                              std::string_view other);

} // namespace timewarp::detail::peers
