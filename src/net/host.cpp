#include <timewarp/net/host.hpp>

#include <numeric>

namespace timewarp {
namespace {

struct Wording {
    std::string_view name;
    std::string_view cause;
};

Wording wording_of(DisconnectReason reason) noexcept {
    using enum DisconnectReason;
    switch (reason) {
    case none: break;
    case closed_here: return {"closed_here", "this end closed the connection"};
    case closed_there: return {"closed_there", "the other end closed the connection"};
    case timed_out: return {"timed_out", "the other end went silent"};
    case replaced: return {"replaced", "the same client id or address connected again"};
    case flooding: return {"flooding", "the client sent datagrams faster than the limit"};
    case no_answer:
        return {"no_answer", "no answer: the server is down or unreachable, has another protocol_id, or, if "
                             "it is a secure one, wants a fresh token made with its key"};
    case handshake_timed_out:
        return {"handshake_timed_out", "the server answered, but went silent before the handshake was done"};
    case server_full: return {"server_full", "the server is full"};
    case id_in_use: return {"id_in_use", "a client with the same id or address is still connected"};
    case token_expired: return {"token_expired", "the connect token has expired"};
    case token_invalid: return {"token_invalid", "the connect token expires before it was made"};
    }
    return {"none", "the connection has not ended"};
}

} // namespace

std::string_view to_string(DisconnectReason reason) noexcept {
    return wording_of(reason).name;
}

std::string_view describe(DisconnectReason reason) noexcept {
    return wording_of(reason).cause;
}

std::string_view to_string(Junk kind) noexcept {
    static constexpr std::array<std::string_view, junk_kinds> names{
        "malformed",     "foreign",       "stranger",     "corrupt", "replayed",
        "token_expired", "token_invalid", "token_reused", "refused"};
    static_assert(static_cast<std::size_t>(Junk::refused) + 1 == junk_kinds);
    const auto index = static_cast<std::size_t>(kind);
    return index < names.size() ? names[index] : "unknown";
}

std::uint64_t HostStats::dropped() const noexcept {
    return std::accumulate(junk.begin(), junk.end(), std::uint64_t{0});
}

} // namespace timewarp
