#include "base/files.hpp"
#include "secure/secret_file.hpp"
#include "secure/token_format.hpp"

#include <timewarp/secure/connect_token.hpp>

#include <algorithm>
#include <filesystem>

namespace timewarp {
namespace {

using namespace detail;

std::optional<Failure> fault_in(const TokenOptions& options) {
    if (options.servers.empty() || options.servers.size() > max_token_servers) {
        return Failure{"a token must name from 1 to 32 servers"};
    }
    for (const Address& server : options.servers) {
        if (is_nameable(server)) continue;
        return Failure{"a token cannot name " + to_string(server) +
                       "; give the IP address and port that clients send to"};
    }
    if (options.lifetime.count() < 1 || options.lifetime.count() > INT32_MAX) {
        return Failure{"a token's lifetime must be from 1 to 2147483647 seconds"};
    }
    if (options.timeout.count() == 0 || options.timeout.count() < INT32_MIN ||
        options.timeout.count() > INT32_MAX) {
        return Failure{"a token's timeout must be from 1 to 2147483647 seconds, or -1 for none"};
    }
    if (options.user_data.size() > user_data_bytes)
        return Failure{"a token holds at most 256 bytes of user data"};
    return std::nullopt;
}

} // namespace

Result<ConnectToken> ConnectToken::make(const Key& key, UnixTime now, const TokenOptions& options) {
    if (auto fault = fault_in(options)) return *std::move(fault);
    const std::uint64_t created = unix_seconds(now);
    return ConnectToken(write_token(key, options, created, created + options.lifetime.count()));
}

Result<ConnectToken> ConnectToken::parse(ByteView bytes) {
    Bytes token(size);
    if (bytes.size() == size) {
        std::ranges::copy(bytes, token.begin());
    } else if (!decode_base64(token,
                              secret_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()}))) {
        return Failure{
            "not a connect token; it must hold 2048 bytes, as they are or in Base64, and nothing else"};
    }
    if (const auto parsed = PublicToken::parse(token); !parsed) return Failure{parsed.error()};
    return ConnectToken(std::move(token));
}

Result<ConnectToken> ConnectToken::load(const std::string& path) {
    return load_file<ConnectToken>("token file", path, max_secret_file_bytes, [](std::string_view text) {
        return parse(std::as_bytes(std::span(text)));
    });
}

Result<std::size_t> ConnectToken::save(const std::string& path) const {
    std::error_code ignored;
    const bool expendable = std::filesystem::is_regular_file(path, ignored) &&
                            (std::filesystem::is_empty(path, ignored) || load(path));
    return save_secret("token file", path, to_base64(), expendable ? IfExists::replace : IfExists::refuse);
}

std::string ConnectToken::to_base64() const {
    return encode_base64(bytes_);
}

std::uint64_t ConnectToken::protocol_id() const {
    return PublicToken::parse(bytes_)->request.protocol_id;
}

std::chrono::sys_seconds ConnectToken::expires() const {
    const std::uint64_t seconds =
        std::min<std::uint64_t>(PublicToken::parse(bytes_)->request.expires, INT64_MAX);
    return std::chrono::sys_seconds(std::chrono::seconds(seconds));
}

std::vector<Address> ConnectToken::servers() const {
    return PublicToken::parse(bytes_)->terms.servers;
}

} // namespace timewarp
