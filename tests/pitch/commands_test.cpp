#include "process.hpp"
#include "support/check.hpp"

#include <timewarp/asio/udp_transport.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <set>
#include <sstream>

namespace pitch::test::commands_test {
namespace {

using Arguments = std::vector<std::string>;

/// A server on a port that the system picks. It outlasts any test, which stops it by a signal.
struct Server : Process {
    explicit Server(Arguments arguments)
        : Process(completed(std::move(arguments))), address(await("Listening on ")) {
        address.resize(address.find(' '));
    }

    static Arguments completed(Arguments arguments) {
        arguments.insert(arguments.begin(), {"server", "--port", "0", "--seconds", "120"});
        return arguments;
    }

    std::string address;
};

/// Runs a command that must fail, and checks that it says one line, with `words` in it.
void check_error(const Arguments& arguments, int status, const std::string& words) {
    Process process(arguments);
    const int found = process.status();
    const std::string said = process.err();
    CAPTURE(said);
    CHECK(found == status);
    CHECK(said.starts_with("pitch: "));
    CHECK(said.find('\n') == said.size() - 1);
    CHECK_MESSAGE(said.find(words) != std::string::npos, words);
}

std::set<std::string> lines_of(const std::string& path) {
    std::set<std::string> lines;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) lines.insert(line);
    return lines;
}

void check_counts(const nlohmann::json& object, std::initializer_list<std::string> keys) {
    for (const std::string& key : keys) CHECK_MESSAGE(object.at(key).get<double>() > 0, key);
}

void check_client_json(const nlohmann::json& client) {
    check_counts(client, {"frames", "rollbacks", "resimulated_frames", "bytes_down", "bytes_up"});
    CHECK(client.at("resyncs").is_number_unsigned());
    CHECK(client.at("mean_lead_frames").is_number());
}

TEST_CASE("real processes play on loopback and agree on every checksum") {
    const Scratch files;
    std::ofstream(files / "pad.csv") << "x,y,kick,dash,throw\n127,0,1,0,0\n90,-90,0,1,1\n0,127,0,0,0\n";
    Server server({"--bots", "4", "--json", "--checksums", files / "server"});
    Process bot({"client", "--connect", server.address, "--bot", "--seconds", "3", "--json", "--checksums",
                 files / "bot"});
    Process pad({"client", "--connect", server.address, "--pad", files / "pad.csv", "--seconds", "3",
                 "--json", "--checksums", files / "pad"});
    REQUIRE_MESSAGE(bot.status() == 0, bot.err());
    REQUIRE_MESSAGE(pad.status() == 0, pad.err());
    server.signal(SIGINT);
    REQUIRE(server.status() == 0);

    const auto totals = nlohmann::json::parse(server.out());
    check_counts(totals, {"frames", "inputs", "port"});
    CHECK(totals.at("late_inputs") < totals.at("inputs"));
    const std::set<std::string> servers = lines_of(files / "server");
    CHECK(servers.size() == totals.at("frames").get<std::size_t>() + 1);

    for (const auto& [client, name] : {std::pair(&bot, "bot"), std::pair(&pad, "pad")}) {
        const auto report = nlohmann::json::parse(client->out());
        check_client_json(report);
        const std::set<std::string> lines = lines_of(files / name);
        CHECK(lines.size() > 20);
        CHECK(lines.size() * 5 >= report.at("snapshots").get<std::size_t>() * 4);
        CHECK(std::ranges::includes(servers, lines));
    }
}

TEST_CASE("a server that is told to stop lets its client end cleanly") {
    const Scratch files;
    Server server({"--metrics", files / "metrics"});
    Process client({"client", "--connect", server.address, "--bot", "--seconds", "120"});
    client.await("Playing as player 0");
    server.signal(SIGTERM);
    CHECK(server.status() == 0);
    CHECK(client.status() == 0);
    client.await("The server has closed.");
    server.await("Score: red ");
    server.await("keeps nobody out");

    const std::string metrics = read_file(files / "metrics");
    CHECK(metrics.find("# TYPE pitch_frames_total counter\npitch_frames_total ") != std::string::npos);
    CHECK(metrics.find("pitch_dropped_datagrams_total{cause=\"corrupt\"} 0\n") != std::string::npos);
}

TEST_CASE("a client takes the tick rate and the players and the balls from its server") {
    const Server server({"--players", "2", "--bots", "1", "--tick-rate", "20", "--balls", "5"});
    const Process client(
        {"client", "--connect", server.address, "--bot", "--input-delay", "30", "--seconds", "120"});
    CHECK(client.await("Playing as player 0") == ", for red.");
}

TEST_CASE("a client that is told to stop frees its seat") {
    const Server server({"--bots", "5"});
    Process first({"client", "--connect", server.address, "--bot", "--seconds", "120", "--id", "7"});
    first.await("Playing as player 0");
    check_error({"client", "--connect", server.address, "--bot", "--seconds", "120"}, 1,
                "cannot join the server");
    first.signal(SIGINT);
    CHECK(first.status() == 0);
    server.await("client 7 left");
}

TEST_CASE("a server drops and counts datagrams that are not its own") {
    Server server({"--json"});
    const timewarp::Address address = *timewarp::resolve(server.address);
    auto stranger = *timewarp::UdpTransport::open_for(address);
    for (const std::size_t size : {1, 17, 1078}) REQUIRE(stranger.send(address, timewarp::Bytes(size)));
    // By the time that this client plays, the server has read what came before it.
    const Process client({"client", "--connect", server.address, "--bot", "--seconds", "120"});
    client.await("Playing as");
    server.signal(SIGINT);
    REQUIRE(server.status() == 0);
    CHECK(nlohmann::json::parse(server.out()).at("dropped_datagrams") >= 3);
    CHECK_FALSE(stranger.receive());
}

TEST_CASE("a server with a key admits only the holder of a token") {
    const Scratch files;
    Process keygen({"keygen", files / "key"});
    REQUIRE(keygen.status() == 0);
    const std::string key = read_file(files / "key");
    check_error({"keygen", files / "key"}, 2, "already exists");
    check_error({"token", files / "key", "--key", files / "key", "--server", "127.0.0.1:7777"}, 2,
                "already exists");
    CHECK(read_file(files / "key") == key);

    // An empty file that anybody may read is where the token will go.
    std::ofstream(files / "token").close();
    std::filesystem::permissions(files / "token", std::filesystem::perms::all);

    const Server server({"--key", files / "key", "--log-level", "debug"});
    check_error({"client", "--connect", server.address, "--bot", "--timeout", "1"}, 1,
                "cannot join the server");

    Process token({"token", files / "token", "--key", files / "key", "--server", server.address, "--id", "42",
                   "--user-data", "striker"});
    REQUIRE(token.status() == 0);
    CHECK(static_cast<int>(std::filesystem::status(files / "token").permissions()) == 0600);
    const Process holder({"client", "--token", files / "token", "--bot", "--seconds", "120"});
    holder.await("Playing as");
    server.await("client 42 is \"striker\"");
    const std::string said = keygen.out() + token.out() + server.out() + server.err();
    CHECK(said.find(key.substr(0, 16)) == std::string::npos);
}

TEST_CASE("a match in virtual time prints one JSON object") {
    Process match(
        {"match", "--clients", "2", "--bots", "1", "--seconds", "3", "--rtt", "80", "--loss", "5", "--json"});
    REQUIRE_MESSAGE(match.status() == 0, match.err());
    const auto report = nlohmann::json::parse(match.out());
    CHECK(report.at("server").at("frames") == 360);
    check_counts(report.at("server"), {"inputs"});
    REQUIRE(report.at("clients").size() == 2);
    for (const auto& client : report.at("clients")) check_client_json(client);
    CHECK(report.at("compared_frames") > 200);
    CHECK(report.at("mismatched_frames") == 0);
}

TEST_CASE("a lean server's clients agree with it over loopback") {
    const Scratch files;
    Server server({"--replication", "lean", "--balls", "50", "--bots", "2", "--checksums", files / "server"});
    Process client({"client", "--connect", server.address, "--bot", "--seconds", "2", "--json", "--checksums",
                    files / "client"});
    REQUIRE_MESSAGE(client.status() == 0, client.err());
    server.signal(SIGINT);
    REQUIRE(server.status() == 0);
    const auto report = nlohmann::json::parse(client.out());
    CHECK(report.at("replication") == "lean");
    CHECK(report.at("repairs") == 0);
    CHECK(!lines_of(files / "client").empty());
    CHECK(std::ranges::includes(lines_of(files / "server"), lines_of(files / "client")));
}

TEST_CASE("a planted corruption is named in a lean match's JSON") {
    Process match({"match", "--replication", "lean", "--clients", "2", "--balls", "20", "--rtt", "60",
                   "--seconds", "3", "--plant", "corruption", "--json"});
    REQUIRE_MESSAGE(match.status() == 0, match.err());
    const auto report = nlohmann::json::parse(match.out());
    CHECK(report.at("clients").at(0).at("desyncs").at(0).at("differences").at(0).at("entity") ==
          report.at("corruption").at("entity"));
    CHECK(report.at("corruption").at("repaired_after_seconds") > 0.06);
    CHECK(report.at("clients").at(1).at("desyncs").empty());
}

TEST_CASE("the bandwidth command shows state growing with the world and lean not") {
    Process bandwidth({"bandwidth", "--clients", "1", "--balls", "100", "--seconds", "2", "--json"});
    REQUIRE_MESSAGE(bandwidth.status() == 0, bandwidth.err());
    const auto rates = nlohmann::json::parse(bandwidth.out()).at("kilobytes_per_second");
    CHECK(rates.at("state").back() > 3 * rates.at("state").front().get<double>());
    CHECK(rates.at("lean").back() < 1.1 * rates.at("lean").front().get<double>());
}

TEST_CASE("a match that compares nothing is a failure") {
    check_error({"match", "--clients", "1", "--seconds", "1", "--loss", "100"}, 1, "no final frame");
}

TEST_CASE("a port in use and a silent server are named in one line") {
    const auto silent = *timewarp::UdpTransport::open();
    const timewarp::Address address = silent.local_address();
    check_error({"server", "--port", std::to_string(address.port()), "--seconds", "1"}, 1, "in use");
    check_error({"client", "--connect", to_string(address), "--bot", "--timeout", "1"}, 1, "answer");
    check_error({"client", "--connect", to_string(address), "--bot", "--seconds", "0.2"}, 1, "no answer");
}

TEST_CASE("bad usage is named in one line") {
    const Scratch files;
    std::ofstream(files / "1.csv") << "x,y,kick,dash,throw\n0,0,0,0,0\n0,left,0,0,0\n";
    check_error({}, 2, "give a command");
    check_error({"serve"}, 2, "unknown command \"serve\"");
    check_error({"match", "--speed", "3"}, 2, "unknown flag \"--speed\"");
    check_error({"match", "--loss", "101"}, 2, "--loss takes a number from 0 to 100, not \"101\"");
    check_error({"match", "--seconds", "nan"}, 2, "--seconds");
    check_error({"match", "--snapshot-rate", "1"}, 2, "from 2 to 500");
    check_error({"match", "--tick-rate", "20", "--input-delay", "30"}, 2, "--input-delay");
    check_error({"match", "--seed", "-1"}, 2, "--seed");
    check_error({"match", "--clients", "4", "--players", "2"}, 2, "4 seats");
    check_error({"match", "--trace", files / "lte"}, 2, "lte.up");
    check_error({"match", "--checksums", files / "no/such"}, 2, "cannot write");
    check_error({"match", "--pads", files / ""}, 2, "1.csv\": line 3: y is \"left\"");
    check_error({"client", "--pad", files / "1.csv"}, 2, "line 3: y is \"left\"");
    check_error({"client", "--connect", "localhost", "--bot"}, 2, "HOST:PORT");
    check_error({"server", "--port", "0", "--seconds", "1", "--players", "2", "--bots", "3"}, 2, "--bots 3");
    check_error({"server", "--port", "0", "--seconds", "1", "--key", files / "1.csv"}, 2, "key");
}

} // namespace
} // namespace pitch::test::commands_test
