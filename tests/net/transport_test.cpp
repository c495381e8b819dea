#include "net/rig.hpp"
#include "support/allocations.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <fstream>
#include <set>

namespace timewarp::test::transport_test {
namespace {

/// A socket that gives what it was told to: an error for each missing text.
class ScriptedSocket final : public Transport {
public:
    [[nodiscard]] Address local_address() const override { return Address::from_id(1); }
    std::deque<std::optional<std::string>> script;

private:
    bool try_send(const Address& /*to*/, ByteView /*bytes*/) override { return true; }

    Arrival try_receive(std::span<std::byte> buffer) override {
        if (script.empty()) return {};
        const auto next = std::move(script.front());
        script.pop_front();
        if (!next) return {.kind = Arrival::Kind::error};
        const std::size_t size = std::min(next->size(), buffer.size());
        std::ranges::copy(bytes_of(*next).first(size), buffer.begin());
        return {Arrival::Kind::datagram, Address::from_id(2), size};
    }
};

// [own-transport]
/// Hands each datagram back to its sender.
class Echo final : public Transport {
public:
    [[nodiscard]] Address local_address() const override { return Address::from_id(1); }

private:
    bool try_send(const Address& to, ByteView bytes) override {
        waiting_.emplace_back(to, Bytes(bytes.begin(), bytes.end()));
        return true;
    }

    Arrival try_receive(std::span<std::byte> buffer) override {
        if (waiting_.empty()) return {};
        const auto [from, bytes] = std::move(waiting_.front());
        waiting_.pop_front();
        const std::size_t size = std::min(bytes.size(), buffer.size());
        std::copy_n(bytes.begin(), size, buffer.begin());
        return {Arrival::Kind::datagram, from, size};
    }

    std::deque<std::pair<Address, Bytes>> waiting_;
};
// [/own-transport]

TEST_CASE("a transport of three functions carries addresses that are not IP") {
    Echo echo;
    echo.send(Address::from_id(7), bytes_of("x"));
    CHECK(echo.receive()->from == Address::from_id(7));
}

TEST_CASE("connection resets left by a crashed client do not starve a poll") {
    ScriptedSocket socket;
    socket.script = {std::nullopt, std::nullopt, std::nullopt, "1", "2", "3", "4", "5"};
    CHECK(drain(socket) == Texts{"1", "2", "3", "4", "5"});
    CHECK(socket.stats().receive_errors == 3);
}

TEST_CASE("a socket that only fails does not hold up its caller") {
    ScriptedSocket socket;
    socket.script.resize(Transport::max_skipped + 1);
    CHECK_FALSE(socket.receive());
    CHECK(socket.script.size() == 1);
}

TEST_CASE("empty and oversize datagrams are counted and never pass either way") {
    ScriptedSocket socket;
    const std::string largest(max_datagram_bytes, 'x');
    socket.script = {"", largest + "x", largest + largest};
    CHECK(support::allocations_in([&] { std::ignore = socket.receive(); }) == 0);
    socket.script.emplace_back(largest);
    CHECK(drain(socket) == Texts{largest});
    CHECK(socket.stats().empty == 1);
    CHECK(socket.stats().oversize == 2);

    CHECK_FALSE(socket.send({}, {}));
    CHECK_FALSE(socket.send({}, bytes_of(largest + "x")));
    CHECK(socket.send({}, bytes_of(largest)));
    CHECK(socket.stats().send_errors == 2);
    CHECK(socket.stats().sent == Traffic{.datagrams = 1, .bytes = 1228, .largest = 1200});
}

TEST_CASE("an address reads back in its shortest form") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"192.0.2.1:7777", "192.0.2.1:7777"},
        {"[::]:0", "[::]:0"},
        {"[0:0:0:0:0:0:0:1]:65535", "[::1]:65535"},
        {"[2001:DB8:0:0:1:0:0:1]:1", "[2001:db8::1:0:0:1]:1"},
        {"[2001:db8:0:1:1:1:1:1]:1", "[2001:db8:0:1:1:1:1:1]:1"},
        {"[1::]:1", "[1::]:1"},
        {"[fe80::1%3]:1", "[fe80::1%3]:1"},
        {"[::ffff:192.0.2.1]:9", "192.0.2.1:9"}};
    for (const auto& [written, shortest] : cases) {
        const auto address = Address::parse(written);
        REQUIRE_MESSAGE(address, written);
        CHECK(to_string(*address) == shortest);
        CHECK(Address::parse(shortest) == address);
    }
}

TEST_CASE("text that is not an address and a port is refused") {
    for (const std::string text :
         {"", ":", "1.2.3.4", "1.2.3:4", "1.2.3.4.5:6", "1.2.3.256:1", "1.2.3.010:1", "1.2.3.4:65536",
          "1.2.3.4:-1", "::1:7", "[::1]", "[]:1", "[1::2::3]:1", "[12345::]:1", "[1:2:3:4:5:6:7]:1",
          "[1:2:3:4::5:6:7:8]:1", "localhost:1"}) {
        CHECK_MESSAGE(!Address::parse(text), text);
    }
}

TEST_CASE("addresses of different kinds differ even with the same bytes") {
    const std::set hashes{Address().hash(), Address::from_id(0).hash(), Address::ipv4({}, 0).hash(),
                          Address::ipv6({}, 0).hash()};
    CHECK(hashes.size() == 4);
    CHECK(Address::from_id(UINT64_MAX - 1).id() == UINT64_MAX - 1);
    CHECK(to_string(Address::from_id(42)) == "#42");
}

std::vector<Duration> slots_of(std::string_view text) {
    const auto trace = LinkTrace::parse(text);
    REQUIRE_MESSAGE(trace, trace.error());
    return {trace->slots().begin(), trace->slots().end()};
}

TEST_CASE("a link trace reads the same however it was saved") {
    using namespace std::string_view_literals;
    for (const std::string_view text :
         {"0\n5\n5\n12\n"sv, "0\r\n5\r\n5\r\n12"sv, "0\r5\r5\r12\r"sv,
          "\xef\xbb\xbf"
          "0\n5\n\n5\n12\n\n"sv,
          "0E+00\n5e0\n5.000000000000000000e+00\n1,2E+01\n"sv, "LTE uplink 2013\ntime (ms)\n0\n5\n5\n12\n"sv,
          "\"0\";;\n 5 ,\n5.0\t\n12 # the end\n"sv,
          "\xff\xfe"
          "0\0\n\0"
          "5\0\n\0"
          "5\0\n\0"
          "1\0"
          "2\0"sv}) {
        CHECK(slots_of(text) == std::vector<Duration>{0ms, 5ms, 5ms, 12ms});
    }
}

TEST_CASE("a bad link trace names its line and the cause") {
    CHECK_FAILURE(LinkTrace::parse("1\n2.5\n"), "line 2: \"2.5\" is not one whole number");
    CHECK_FAILURE(LinkTrace::parse("1\n1,200\n"), "line 2");
    CHECK_FAILURE(LinkTrace::parse("1\n#N/A\n3\n"), "line 2: \"#N/A\" is not one whole number");
    for (const char* text : {"-1\n8\n", "NaN\n8\n", "#DIV/0!\n8\n", "about 7\n8\n", "1.25e1\n80\n",
                             "5e-1\n8\n", "\xef\xbc\x97\n8\n"})
        CHECK_FAILURE(LinkTrace::parse(text), "line 1");
    CHECK_FAILURE(LinkTrace::parse("5\n\n4\n"), "line 3: \"4\" is earlier");
    CHECK_FAILURE(LinkTrace::parse("86400001\n"), "over 24 hours");
    CHECK(slots_of("86400000\n") == std::vector<Duration>{24h});
    CHECK_FAILURE(LinkTrace::parse("title\n"), "no timestamps");
    CHECK_FAILURE(LinkTrace::parse("0\n0\n"), "no length");
    CHECK_FAILURE(LinkTrace::load("no-such-trace.up"), "link trace \"no-such-trace.up\": No such file");
}

TEST_CASE("no spreadsheet's error passes for a link trace's comment, nor a spoilt number for its title") {
    for (const std::string error : {"#ERROR!",
                                    "#SPILL!",
                                    "#NV",
                                    "#WERT!",
                                    "#\xc2\xa1VALOR!",
                                    "#NOM?",
                                    "#HI\xc3\x81NYZIK",
                                    "#N/A # lost",
                                    "#NV # lost",
                                    "#NV;1500",
                                    "#NV ; 1500",
                                    "#NV;-5",
                                    "#NV,.5",
                                    "#N/D\t1500",
                                    "#N/D;# lost",
                                    "#N/B\t#lost",
                                    "#REF!;1500",
                                    "#N/B;;",
                                    "#\xd0\x9d/\xd0\x94",
                                    "Err:502",
                                    "(5)",
                                    "~5",
                                    "\342\210\2225"}) {
        CAPTURE(error);
        CHECK_FAILURE(LinkTrace::parse(error + "\n20\n"), "line 1");
        CHECK_FAILURE(LinkTrace::parse("10\n" + error + "\n20\n"), "line 2");
    }
    for (const std::string comment : {"#", "####", "#2024/05/01", "#UL/DL trace", "#RTT,ms", "#RUN 3",
                                      "#NB it ends here", "#up/down", "# NV", "#why?"}) {
        CAPTURE(comment);
        CHECK(slots_of("10\n" + comment + "\n20\n") == std::vector<Duration>{10ms, 20ms});
    }
    CHECK(slots_of("(4G) downlink\n<5G trace>\n10\n") == std::vector<Duration>{10ms});
}

TEST_CASE("a link trace may be 64 MiB long and no longer") {
    std::string text = "7\n#";
    text.resize(LinkTrace::max_text_bytes, ' ');
    CHECK(slots_of(text) == std::vector<Duration>{7ms});
    text += ' ';
    std::optional<Result<LinkTrace>> trace;
    CHECK(support::bytes_allocated_in([&] { trace = LinkTrace::parse(text); }) < 1000);
    CHECK_FAILURE(*trace, "longer than 67108864 bytes");

    const std::string path = OUTPUT_DIR "/too-long.up";
    std::ofstream(path) << "7\n";
    std::filesystem::resize_file(path, text.size());
    CHECK(support::bytes_allocated_in([&] { trace = LinkTrace::load(path); }) < 10'000);
    CHECK_FAILURE(*trace, "longer than 67108864 bytes");
    std::filesystem::remove(path);
}

} // namespace
} // namespace timewarp::test::transport_test
