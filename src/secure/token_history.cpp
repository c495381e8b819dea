#include "secure/token_history.hpp"

namespace timewarp::detail {

TokenHistory::TokenHistory(std::size_t capacity) : capacity_(capacity) {
    if (capacity == 0) fail("SecureServerOptions::token_history must be positive.");
}

Verdict TokenHistory::claim(const TokenId& token, const Address& from, std::uint64_t unix_now) {
    if (const auto known = uses_.find(token); known != uses_.end()) {
        return known->second.spent || known->second.from != from ? Junk::token_reused : Verdict{};
    }
    if (token.expires <= forgotten_until_) return Junk::token_expired;

    while (!uses_.empty() && (uses_.size() >= capacity_ || uses_.begin()->first.expires <= unix_now)) {
        forgotten_until_ = std::max(forgotten_until_, uses_.begin()->first.expires);
        uses_.erase(uses_.begin());
    }
    uses_.emplace(token, Use{.from = from});
    return {};
}

void TokenHistory::spend(const TokenId& token) {
    if (const auto known = uses_.find(token); known != uses_.end()) known->second.spent = true;
}

} // namespace timewarp::detail
