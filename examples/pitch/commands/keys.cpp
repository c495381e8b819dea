#include "pitch/cli/errors.hpp"
#include "pitch/cli/options.hpp"
#include "pitch/cli/output.hpp"
#include "pitch/cli/text.hpp"
#include "pitch/commands/commands.hpp"

#include <timewarp/secure/connect_token.hpp>

// Keys and tokens are secrets. They go only to files that their owner alone can read, never to a terminal.

namespace pitch {
namespace {

struct KeygenArguments {
    std::string file;
};

void declare_keygen(Flags& flags, KeygenArguments& arguments) {
    flags.text("FILE", arguments.file, "Where to write the key; it must not exist").required();
}

void run_keygen(const KeygenArguments& arguments) {
    if (const auto saved = tw::Key::generate().save(arguments.file); !saved) throw UsageError(saved.error());
    Output(false).say(text("Wrote a new key to ", arguments.file, '.'));
}

struct TokenArguments {
    std::string file;
    std::string key_file;
    std::vector<std::string> servers;
    std::uint64_t id = 1;
    int lifetime_seconds = 300;
    std::string user_data;
};

void declare_token(Flags& flags, TokenArguments& arguments) {
    flags.text("FILE", arguments.file, "Where to write the token").required();
    flags.text("--key FILE", arguments.key_file, "The server's key").required();
    flags.texts("--server HOST:PORT", arguments.servers, "Where the token is good").required();
    flags.number("--id N", arguments.id, "Whose it is; the same id gets its seat back");
    flags.number("--lifetime S", arguments.lifetime_seconds, 1, 86'400, "How long it can start a connection");
    flags.text("--user-data TEXT", arguments.user_data, "For the server, such as the player's name");
}

void run_token(const TokenArguments& arguments) {
    const auto key = value_or_throw<UsageError>(tw::Key::load(arguments.key_file));
    const auto user_data = std::as_bytes(std::span(arguments.user_data));
    tw::TokenOptions options{.protocol_id = protocol_id,
                             .client_id = arguments.id,
                             .lifetime = std::chrono::seconds(arguments.lifetime_seconds),
                             .user_data = tw::Bytes(user_data.begin(), user_data.end())};
    for (const std::string& server : arguments.servers)
        options.servers.push_back(resolve_flag("--server", server));

    const auto token =
        value_or_throw<UsageError>(tw::ConnectToken::make(key, std::chrono::system_clock::now(), options));
    if (const auto saved = token.save(arguments.file); !saved) throw UsageError(saved.error());
    Output(false).say(text("Wrote a token for client ", arguments.id, " to ", arguments.file,
                           ". It is good for one connection within ", arguments.lifetime_seconds, " s."));
}

} // namespace

void add_key_commands(CommandLine& line) {
    line.add("keygen", "Make a key for a server", declare_keygen, run_keygen);
    line.add("token", "Make a connect token for a client", declare_token, run_token);
}

} // namespace pitch
