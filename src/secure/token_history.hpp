#pragma once

#include "net/basic_host.hpp"
#include "secure/crypto.hpp"

#include <map>

namespace timewarp::detail {

/// One token among all others. Those that expire first sort first.
struct TokenId {
    std::uint64_t expires = 0;
    Tag tag{};

    friend auto operator<=>(const TokenId&, const TokenId&) = default;
};

/// Holds each token to the first address that showed it, and to one connection. A token that it has had to
/// forget counts as expired, so neither a full history nor a clock set back lets one in twice.
class TokenHistory {
public:
    explicit TokenHistory(std::size_t capacity);

    /// Notes that `from` showed a genuine token, unless it has no right to.
    [[nodiscard]] Verdict claim(const TokenId& token, const Address& from, std::uint64_t unix_now);

    /// Notes that a claimed token has made its connection.
    void spend(const TokenId& token);

private:
    struct Use {
        Address from;
        bool spent = false;
    };

    std::size_t capacity_;
    std::map<TokenId, Use> uses_;
    std::uint64_t forgotten_until_ = 0;
};

} // namespace timewarp::detail
