#include "process.hpp"
#include "support/check.hpp"

#include <timewarp/asio/udp_transport.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <deque>
#include <fstream>

namespace pitch::test::peer_test {
namespace {

using Words = std::vector<std::string>;

/// Addresses on ports that the system has just picked and that nobody uses.
Words unused_addresses(int count) {
    std::deque<timewarp::UdpTransport> sockets;
    Words addresses;
    while (std::ssize(addresses) < count) {
        auto socket = timewarp::UdpTransport::open();
        REQUIRE(socket);
        addresses.push_back(to_string(sockets.emplace_back(*std::move(socket)).local_address()));
    }
    return addresses;
}

/// The command line of one of the peers that start a match at these addresses.
Words founder(const Words& addresses, std::size_t player, Words more) {
    const std::string port = addresses[player].substr(addresses[player].find(':') + 1);
    more.insert(more.begin(),
                {"peer", "--port", port, "--player", std::to_string(player), "--bot", "--json"});
    for (std::size_t other = 0; other < addresses.size(); ++other) {
        if (other != player)
            more.insert(more.end(), {"--peer", std::to_string(other) + "=" + addresses[other]});
    }
    return more;
}

nlohmann::json outcome(Process& process, int status) {
    REQUIRE_MESSAGE(process.status() == status, process.err());
    return nlohmann::json::parse(process.out());
}

TEST_CASE("sealed peers and a spectator agree on every checksum over loopback") {
    const Scratch files;
    REQUIRE(Process({"keygen", files / "key"}).status() == 0);
    const Words addresses = unused_addresses(3);
    Process spectator(
        {"peer", "--watch", addresses[1], "--key", files / "key", "--json", "--checksums", files / "s"});
    std::deque<Process> peers;
    for (std::size_t player = 0; player < addresses.size(); ++player) {
        const std::string name = files / std::to_string(player);
        peers.emplace_back(founder(
            addresses, player,
            {"--seconds", "2", "--key", files / "key", "--checksums", name, "--record", name + ".twr"}));
    }
    for (Process& peer : peers) {
        const nlohmann::json report = outcome(peer, 0);
        CHECK(report.at("compared_frames") >= 40);
        CHECK(report.at("mismatched_frames") == 0);
    }
    const std::string checksums = read_file(files / "0");
    CHECK(std::ranges::count(checksums, '\n') == 241);
    CHECK(read_file(files / "1") == checksums);
    CHECK(read_file(files / "2") == checksums);

    // It came in at some frame, and went on to the end of the peers' last quarter of a second.
    CHECK(outcome(spectator, 0).at("compared_frames") > 0);
    const std::string watched = read_file(files / "s");
    const std::size_t from = checksums.find(watched.substr(0, watched.find('\n')));
    REQUIRE(from != std::string::npos);
    CHECK(watched.starts_with(checksums.substr(from)));

    CHECK(Process({"replay", files / "2.twr"}).status() == 0);
}

TEST_CASE("a fault at one peer fails both and is named") {
    const Words addresses = unused_addresses(2);
    Process sound(founder(addresses, 0, {"--seconds", "1"}));
    Process faulty(founder(addresses, 1, {"--seconds", "1", "--plant", "random"}));
    for (Process* peer : {&sound, &faulty}) {
        CHECK(outcome(*peer, 1).at("mismatched_frames") > 0);
        CHECK(peer->err().find("Cooldowns.throw_dart") != std::string::npos);
    }
}

TEST_CASE("a peer joins one that started alone") {
    Process first({"peer", "--player", "3", "--bot", "--seconds", "120", "--json"});
    std::string address = first.await("Listening on ");
    address.pop_back();
    Process second({"peer", "--player", "0", "--peer", "3=" + address, "--bot", "--seconds", "2", "--json"});
    CHECK(outcome(second, 0).at("compared_frames") >= 10);
    first.signal(SIGINT);
    CHECK(outcome(first, 0).at("rollbacks") > 0);
}

TEST_CASE("an old file is replaced only once there is something to write") {
    const Scratch files;
    const std::string old(1 << 20, 'x');
    for (const char* name : {"twr", "sums"}) std::ofstream(files / name) << old;
    Words words{"peer", "--player", "0",           "--bot",       "--seconds",
                "0.1",  "--record", files / "twr", "--checksums", files / "sums"};
    Words unanswered = words;
    unanswered.insert(unanswered.end(), {"--peer", "1=" + unused_addresses(1).front(), "--timeout", "1"});
    CHECK(Process(unanswered).status() == 1);
    for (const char* name : {"twr", "sums"}) CHECK((read_file(files / name) == old));

    CHECK(Process(words).status() == 0);
    CHECK(Process({"replay", files / "twr"}).status() == 0);
    CHECK(read_file(files / "sums").starts_with("0 "));
    for (const char* name : {"twr", "sums"}) CHECK(read_file(files / name).size() < old.size());
}

TEST_CASE("an output may not be the file of another flag") {
    const Scratch files;
    const std::string file = files / "1.csv";
    REQUIRE(Process({"keygen", file}).status() == 0);
    const std::string before = read_file(file);
    for (const Words& words : {Words{"peer", "--player", "0", "--bot", "--key", file, "--record", file},
                               Words{"server", "--key", file, "--checksums", files / "./1.csv"},
                               Words{"client", "--token", file, "--bot", "--record", file},
                               Words{"match", "--pads", files / ".", "--record", file},
                               Words{"match", "--checksums", files / "new", "--record", files / "new"}}) {
        Process process(words);
        CHECK(process.status() == 2);
        CHECK_MESSAGE(process.err().find("both name") != std::string::npos, process.err());
    }
    CHECK(read_file(file) == before);
}

TEST_CASE("pitch peer names what is wrong") {
    const auto fails = [](Words words, int status, const std::string& cause) {
        words.insert(words.begin(), "peer");
        Process process(words);
        CHECK(process.status() == status);
        CHECK_MESSAGE(process.err().find(cause) != std::string::npos, process.err());
    };
    const std::string nobody = unused_addresses(1).front();
    fails({"--bot"}, 2, "--player I or --watch");
    fails({"--player", "0"}, 2, "--bot or --pad");
    fails({"--player", "0", "--bot", "--peer", nobody}, 2, "J=HOST:PORT");
    fails({"--player", "0", "--bot", "--peer", "0=" + nobody}, 2, "named twice");
    fails({"--player", "2", "--bot", "--players", "2"}, 2, "--players");
    fails({"--player", "0", "--bot", "--peer", "1=" + nobody, "--timeout", "1"}, 1, "does not answer");
}

} // namespace
} // namespace pitch::test::peer_test
