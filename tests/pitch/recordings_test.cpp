#include "pitch/control/bot.hpp"
#include "pitch/run/virtual_match.hpp"
#include "process.hpp"
#include "support/check.hpp"

#include <timewarp/record/playback.hpp>
#include <timewarp/record/recorder.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <map>

namespace pitch::test::recordings_test {
namespace {

using namespace std::chrono_literals;

struct Outcome {
    int status;
    std::string out;
    std::string err;

    [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

Outcome run(std::vector<std::string> arguments) {
    Process process(std::move(arguments));
    const int status = process.status();
    return {status, process.out(), process.err()};
}

bool has(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
}

/// The first client's recording of a short match on a bad link.
struct RecordedMatch {
    RecordedMatch() {
        REQUIRE(run({"match", "--clients", "2", "--tick-rate", "60", "--seconds", "3", "--rtt", "80",
                     "--loss", "5", "--record", file})
                    .status == 0);
    }

    /// Saves the bytes in place of the recording's.
    void overwrite(const std::string& bytes) const { std::ofstream(file, std::ios::binary) << bytes; }

    Scratch scratch;
    std::string file = scratch / "match.twr";
};

TEST_CASE("pitch synctest passes with no fault planted") {
    const Outcome outcome =
        run({"synctest", "--seconds", "3", "--tick-rate", "60", "--window", "2", "--json"});
    CHECK(outcome.status == 0);
    CHECK(outcome.json().at("compared_frames") == 1 + 179 * 2);
    CHECK(outcome.json().at("desync").is_null());
}

TEST_CASE("pitch synctest names the frame and field and system of each planted fault") {
    struct Plant {
        std::string kind, field, system, cause;
    };
    for (const Plant& plant :
         {Plant{"order", "Cooldowns.", "stagger actions", "unordered container"},
          Plant{"unregistered", "Cooldowns.dash of entity 0", "warm up", "outside the world"},
          Plant{"static", "Cooldowns.kick of entity 0", "tire", "static"},
          Plant{"float", "Wind.speed", "blow", "rounding"},
          // What real chance and a real clock suggest is not the same in every run.
          Plant{"random", "Cooldowns.throw_dart of entity 0", "fumble", "Likely cause"},
          Plant{"clock", "MatchClock.next_horn", "time the horn", "Likely cause"}}) {
        const Outcome outcome = run({"synctest", "--plant", plant.kind});
        CAPTURE(outcome.out);
        CHECK(outcome.status == 1);
        CHECK(outcome.err.starts_with("pitch: desync in frame 12: " + plant.field));
        CHECK(outcome.err.ends_with(", after the system \"" + plant.system + "\"\n"));
        CHECK((has(outcome.out, plant.field) && has(outcome.out, plant.system) &&
               has(outcome.out, plant.cause)));
    }
    CHECK(run({"synctest", "--plant", "weeds"}).status == 2);
}

TEST_CASE("pitch replay verifies a client's recording and fails on a faulty build") {
    const RecordedMatch match;
    const Outcome clean = run({"replay", match.file, "--json"});
    CHECK(clean.status == 0);
    CHECK(clean.json().at("compared_frames") > 140);
    CHECK(run({"replay", match.file, "--from", "120", "--seconds", "0.5", "--json"}).json().at("frames") <
          100);
    CHECK(run({"replay", match.file, "--from", "9999"}).status == 2);

    const Outcome faulty = run({"replay", match.file, "--plant", "clock", "--json"});
    CHECK(faulty.status == 1);
    CHECK(faulty.json().at("desync").at("differences").at(0).at("field") == "next_horn");
    const Outcome other_game = run({"replay", match.file, "--plant", "float"});
    CHECK((other_game.status == 2 && has(other_game.err, "lacks the resource \"Wind\"")));
}

TEST_CASE("pitch replay tells a file that is cut short from one that is damaged or newer") {
    const RecordedMatch match;
    std::string bytes = read_file(match.file);
    match.overwrite(bytes.substr(0, bytes.size() * 3 / 4));
    const Outcome cut = run({"replay", match.file});
    CHECK((cut.status == 0 && has(cut.out, "cut short")));

    bytes.replace(bytes.size() * 3 / 4, 200, 200, 'x');
    match.overwrite(bytes);
    const Outcome damaged = run({"replay", match.file});
    CHECK((damaged.status == 1 && has(damaged.err, "damaged after frame")));

    bytes[8] = 2;
    match.overwrite(bytes);
    const Outcome newer = run({"replay", match.file});
    CHECK((newer.status == 2 && has(newer.err, "format 2")));
}

TEST_CASE("the recording of a server that is killed replays to the checksums of a live one") {
    const Scratch scratch;
    Process server(
        {"server", "--port", "0", "--bots", "2", "--seconds", "120", "--record", scratch / "server.twr"});
    server.await("red ");
    server.signal(SIGKILL);
    CHECK(server.status() == -1);
    CHECK(run({"replay", scratch / "server.twr", "--seconds", "0.1", "--checksums", scratch / "replayed"})
              .status == 0);

    REQUIRE(run({"server", "--port", "0", "--bots", "2", "--seconds", "0.3", "--checksums", scratch / "live"})
                .status == 0);
    const std::string replayed = read_file(scratch / "replayed");
    CHECK(has(replayed, "\n12 "));
    CHECK(read_file(scratch / "live").starts_with(replayed));
}

TEST_CASE("a recording that cannot be written fails the command but not the match") {
    CHECK(run({"match", "--record", Scratch() / "missing/match.twr"}).status == 2);
    if (!std::filesystem::exists("/dev/full")) return;
    const Outcome outcome =
        run({"match", "--clients", "1", "--seconds", "2", "--record", "/dev/full", "--json"});
    CHECK((outcome.status == 1 && has(outcome.err, "No space left")));
    CHECK(outcome.json().at("compared_frames") > 80);
}

TEST_CASE("pitch report writes one page and never over the recording") {
    const RecordedMatch match;
    CHECK(run({"report", match.file}).status == 0);
    const std::string page = read_file(match.file + ".html");
    CHECK((has(page, "Input of player") && has(page, "own units") && has(page, "aria-label=\"Bandwidth\"")));
    CHECK(run({"report", match.file, "--output", "-"}).out == page);
    CHECK(run({"report", match.file, "--output", match.file}).status == 2);

    CHECK(run({"synctest", "--plant", "static", "--record", match.file}).status == 1);
    CHECK(has(run({"report", match.file, "--output", "-"}).out, "Cooldowns.kick of entity 0"));
}

TEST_CASE("a client that falls behind and is reset records what the server had") {
    std::map<tw::Frame, std::uint64_t> servers;
    VirtualMatch match({.settings = {.rules = {.tick_rate = 60, .players = 3}},
                        .bots = 2,
                        .on_checksum = [&](tw::Frame frame, std::uint64_t sum) { servers[frame] = sum; }});
    tw::Bytes bytes;
    tw::Recorder recorder(
        [&](tw::ByteView more) { return bytes.insert(bytes.end(), more.begin(), more.end()), true; });
    std::vector<tw::Frame> final_frames;
    VirtualClient& client =
        match.add_client({.controller = make_bot(1),
                          .link = {.round_trip = 80ms, .jitter = 10ms, .loss_percent = 10},
                          .after_update = [&](tw::Client& session, tw::Time) {
                              if (session.has_timeline()) recorder.follow(session.timeline());
                              std::ranges::copy(session.final_frames(), std::back_inserter(final_frames));
                          }});
    match.run_for(3s);
    client.next_update = match.now() + 3s;
    match.run_for(6s);
    REQUIRE(recorder.finish());

    const tw::Recording recording = *tw::Recording::parse(bytes);
    CHECK(recording.info().segments.size() > 1);
    CHECK(verify(match.game(), recording));
    tw::Playback playback = *tw::Playback::start(match.game(), recording);
    std::map<tw::Frame, std::uint64_t> played;
    do {
        played[playback.timeline().frame()] =
            playback.timeline().checksum(playback.timeline().frame()).value();
    } while (playback.step());
    CHECK(final_frames.size() > 200);
    for (const tw::Frame frame : final_frames) CHECK(played[frame] == servers.at(frame));
}

} // namespace
} // namespace pitch::test::recordings_test
