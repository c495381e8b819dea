// Bytes that the reference implementation, netcode 1.4.0, produced in a run against our server. They hold the
// wire format still: a mistake made alike in our writer and our reader would pass every other test.

#include "net/rig.hpp"
#include "secure/packet.hpp"
#include "secure/token_format.hpp"

namespace timewarp::test::reference_test {
namespace {

using namespace detail;

/// A token without its padding. Every byte of the key is 7, and the user data counts up from 0.
constexpr std::string_view token_start =
    "TkVUQ09ERSAxLjAyAIh3ZlVEMyIRRPEtawAAAACA8S1rAAAAAI4YjZRQr43JWbRlRjj7JBCkFhZ9vFGwXewlNLEjV+NEjGFAb+Wc"
    "yw9KjhloSR+qrYc6BMsxvrufCgYwPeMvrMeMITIv4Thmk+ydSDlx5FFjMIutk+CTm4GlSFZ1d9xTgoVPyQuTzG4ug4eK4SfMiWy7"
    "frjv4Rg8OmeemWoy8+SgE80DYE1Dwu0J5yqbx257Dv/c5GieRQ/+5l0kxYM+grQa5tzo1/4+qiWqfcJwfzmkpBq20Xqbj7AKdszM"
    "e2QojG11e70x8qVfEwxmVd/4U9Mli75b5l19gLR9teDC9+TzZnYb7Rw1SMXqp2/XpiQRc3ujH740gPlrNQ8iT5JqohbaAlhm267x"
    "kYiu3kUs/YVWjV8sD69T0p/BTaZ1ZoMe9OY0qSFxDMoyR5eX93rEzkhv8GUbyt//V9c2LpqpymFYQXPueUjGSCdeSK8kY+scZlzQ"
    "JsDw4WfUK88XbSuLLCSCK5pBxY/NM06+5Tn0ORlOtWhHjBx6Aos980wgt3mtc1lh1v1HhejV0wzoDZaahkaYPIuIQAJXNJU4Do/g"
    "dZRUg8j43qapm3VT/XWAQeQGwdAJMAZZ4INJiK2bLuCZojeCjfQEJiNI6ZxBDLf1m8J53UFbCZVsIIhPWy1EszjoWDkIFVnQrU9t"
    "X2tDcB8rtb2YtHJNAOaV2hCSAgLZVhXtReaqD4bGwa1cWBwJ35DzCosC/MsV2b19KRXv12bkHTjw3hrxHWE45PhB8TjA6KHhwZdu"
    "S+SlAYRkYtDHv8n9FaQ2aCX7AmivJw0o4D/vcKZCvnciGPCfHvQn1fEq2hjApW6fjKs41OiE5H4IBRybF9QSPwYDFuDQdC+5JcT5"
    "N92XJSyP8Zt55cSRtIV598fpJ0BN6yQwRnlq3rLcerQA1+lVIFf5g9tBluFU92GBG7vCtVQ09D4PdGr7iQqqALhBA3UtJG9YxpH0"
    "VQyDk1cp8+XgA9eiMwmOWm0/NBBqGJVmK/dO+BDq32OTvqLfU+SbTAPmXFW7YzOb0cZhO2Z7hy6t4JVKqOOkLIdLi8eEsOKg2RDA"
    "RriFWvnJjZlDgVa2gX8HpFXbkbtnNVB83JWMkKcxHeN6fPDsXCXIEYcXysvjBfTSt8s4Cp+6nVUmxO3YTS7xQtTJCXNYzZrqS+K4"
    "icbilcoY3hjG7HVtRxcc3slBSKpfRTW0CpRLFtddt2Hn64Jzg+LHY39dbPBT9DFXHPeSsjYCwNNIyXLD4R13FmYzyZD29tMNmKX9"
    "YgqbLx1ytlOF1IU9EqcMqNoKNUY1GhEPY10NEFvU5zwb+3D7NUeedalyfo7CMBLduJmPvErFlx6wLan3pTA4UewesmTKFbTh0Izj"
    "QC7130ylsbr+UqKT7aCc39iRtnzOTXAnqFaigM6yj0KqwKoKAAAAAQAAAAF/AAABKsc4JW6vRTW6bAGJazmcWMxJsiSCYJBhQ74Z"
    "I8IHs5jLazKdknKC0zcJaNeccJJaBFsttgyPa8UAQxYVukfsYO/a";

/// The payload "kick" from that token's client.
constexpr std::string_view payload_packet = "252e01e71a23c3e0f5dda21cab19b71096bcfc7d4b6125";

Bytes reference_token() {
    Bytes token(ConnectToken::size);
    REQUIRE(decode_base64(std::span(token).first(token_start.size() / 4 * 3), token_start));
    return token;
}

TEST_CASE("a token from the reference implementation opens") {
    std::array<std::byte, Key::size> key{};
    key.fill(std::byte{7});
    const Bytes bytes = reference_token();
    const auto token = PublicToken::parse(bytes)->request.open(Key(key));
    REQUIRE(token);
    CHECK(token->client == 0xabcdef0123);
    CHECK(token->terms.timeout() == 10s);
    CHECK(to_string(token->terms.servers.at(0)) == "127.0.0.1:50986");
    CHECK(token->user_data[255] == std::byte{255});
}

TEST_CASE("a payload is sealed byte for byte as the reference implementation seals it") {
    const Bytes bytes = reference_token();
    PacketSealer sealer(PublicToken::parse(bytes)->terms.client_to_server, 0x1122334455667788, 302);
    DatagramBuffer buffer{};
    CHECK(encode_hex(sealer.seal(buffer, PacketType::payload, bytes_of("kick"))) == payload_packet);
}

} // namespace
} // namespace timewarp::test::reference_test
