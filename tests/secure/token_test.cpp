#include "net/rig.hpp"
#include "secure/crypto.hpp"
#include "support/allocations.hpp"

#include <timewarp/base/detail/scope_exit.hpp>
#include <timewarp/secure/connect_token.hpp>

#include <filesystem>
#include <fstream>

namespace timewarp::test::token_test {
namespace {

namespace fs = std::filesystem;

const std::string digits = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1efb";
const UnixTime noon{1'800'000'000s};

fs::path new_folder() {
    fs::path folder = fs::temp_directory_path() / ("timewarp-" + std::to_string(detail::random_number()));
    fs::create_directory(folder);
    return folder;
}

Result<ConnectToken> token_with(TokenOptions options) {
    if (options.servers.empty()) options.servers = {*Address::parse("192.0.2.1:7777")};
    return ConnectToken::make(Key::generate(), noon, options);
}

TEST_CASE("a key reads the same however it was saved") {
    std::string wide = "\xff\xfe";
    for (const char c : digits + "\r\n") wide.append(1, c).append(1, '\0');
    for (const std::string& saved :
         Texts{digits, digits + "\r\n", "\xef\xbb\xbf" + digits, "# staging\n\n  \"" + digits + "\"\n", wide,
               digits.substr(0, 32) + "\n" + digits.substr(32, 30) + "FB",
               "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHvs=\n", text_of(Key::parse(digits)->bytes())}) {
        CHECK(Key::parse(saved)->to_hex() == digits);
    }
}

TEST_CASE("what is not a key is refused without being quoted") {
    for (const std::string& saved :
         Texts{"", digits.substr(1), digits + "00", digits.substr(32), digits + " x"}) {
        CHECK_FAILURE(Key::parse(saved), "64 hexadecimal digits");
        CHECK(Key::parse(saved).error().find("1a1b") == std::string::npos);
    }
    CHECK_FAILURE(Key::parse(std::string(64, '0')), "all zeros");
    CHECK_FAILURE(Key::load("no-such.key"), "key file \"no-such.key\": No such file");
}

TEST_CASE("saved keys and tokens are private and a key is never overwritten") {
    const fs::path folder = new_folder();
    const detail::ScopeExit clean_up([&] { fs::remove_all(folder); });
    const std::string key_file = (folder / "key").string();
    const std::string token_file = (folder / "token").string();

    const Key key = Key::generate();
    CHECK(*key.save(key_file) == 65);
    CHECK_FAILURE(Key::generate().save(key_file), "already exists");
    CHECK(Key::load(key_file)->bytes() == key.bytes());

    CHECK(token_with({.protocol_id = 1})->save(token_file));
    fs::permissions(token_file, fs::perms::others_read, fs::perm_options::add);
    CHECK(token_with({.protocol_id = 2})->save(token_file));
    CHECK(ConnectToken::load(token_file)->protocol_id() == 2);
    CHECK_FAILURE(token_with({})->save(key_file), "already exists");
    CHECK_FAILURE(ConnectToken::load(key_file), "not a connect token");
#ifndef _WIN32
    for (const std::string& file : {key_file, token_file}) {
        CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
    }
#endif
}

TEST_CASE("a key or token file may have 64 KiB and a longer one is not read") {
    const fs::path folder = new_folder();
    const detail::ScopeExit clean_up([&] { fs::remove_all(folder); });
    const std::string path = (folder / "padded").string();
    const auto check_file = [&](const std::string& text, const auto& load) {
        std::ofstream(path, std::ios::binary) << text << std::string((64 << 10) - text.size(), '\n');
        auto loaded = load(path);
        CHECK(loaded);
        fs::resize_file(path, (64 << 10) + 1);
        CHECK(support::bytes_allocated_in([&] { loaded = load(path); }) < 10'000);
        CHECK_FAILURE(loaded, "longer than 65536 bytes");
    };
    check_file(digits, Key::load);
    check_file(token_with({})->to_base64(), ConnectToken::load);
}

TEST_CASE("a token's public fields lie where the standard puts them") {
    const std::vector servers{*Address::parse("192.0.2.1:7777"), *Address::parse("[2001:db8::1]:258")};
    const ConnectToken token =
        *token_with({.protocol_id = 0x1122334455667788, .servers = servers, .lifetime = 16s, .timeout = -1s});
    const auto hex = [&](std::size_t from, std::size_t size) {
        return detail::encode_hex(token.bytes().subspan(from, size));
    };
    CHECK(text_of(token.bytes().first(13)) == std::string("NETCODE 1.02\0", 13));
    CHECK(hex(13, 24) == "8877665544332211"
                         "00d2496b00000000"
                         "10d2496b00000000");
    CHECK(hex(1085, 34) == "ffffffff"
                           "02000000"
                           "01c0000201611e"
                           "020120b80d0000000000000000000001000201");

    for (const std::string& saved : {text_of(token.bytes()), token.to_base64() + "\r\n"}) {
        const ConnectToken read = *ConnectToken::parse(bytes_of(saved));
        CHECK(text_of(read.bytes()) == text_of(token.bytes()));
        CHECK(read.servers() == servers);
        CHECK(read.expires() == noon + 16s);
    }
}

TEST_CASE("a damaged token is refused with its cause") {
    const std::string whole = text_of(token_with({})->bytes());
    const auto with_byte = [&](std::size_t at, char value) {
        return ConnectToken::parse(bytes_of(std::string(whole).replace(at, 1, 1, value)));
    };
    CHECK_FAILURE(ConnectToken::parse(bytes_of(whole.substr(1))), "2048 bytes");
    CHECK_FAILURE(with_byte(11, '1'), "NETCODE 1.02");
    CHECK_FAILURE(with_byte(1089, 0), "1 to 32");
    CHECK_FAILURE(with_byte(1089, 33), "1 to 32");
    CHECK_FAILURE(with_byte(1093, 3), "IPv4 or IPv6");
}

TEST_CASE("a token at its limits is made and one just over is refused") {
    const Address server = *Address::parse("[2001:db8::1]:1");
    CHECK(token_with({.servers = std::vector(32, server), .user_data = Bytes(256)})->servers().size() == 32);
    CHECK_FAILURE(token_with({.servers = std::vector(33, server)}), "1 to 32");
    CHECK_FAILURE(token_with({.user_data = Bytes(257)}), "256 bytes");
    CHECK_FAILURE(token_with({.servers = {Address::ipv4({}, 7777)}}), "cannot name 0.0.0.0:7777");
    CHECK_FAILURE(token_with({.lifetime = 0s}), "lifetime");
    CHECK_FAILURE(token_with({.timeout = 0s}), "timeout");
}

} // namespace
} // namespace timewarp::test::token_test
