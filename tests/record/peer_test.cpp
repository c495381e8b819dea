#include "record/orchard.hpp"

#include <timewarp/net/simulated_network.hpp>
#include <timewarp/session/peer.hpp>

namespace peer_test {

using namespace orchard;
using namespace std::chrono_literals;

TEST_CASE("a peer's recording plays back the match that the other peer had") {
    const tw::Game game = make_game();
    tw::SimulatedNetwork network;
    tw::Transport& here = network.add_endpoint({.round_trip = 200ms, .jitter = 20ms, .loss_percent = 20});
    tw::Transport& there = network.add_endpoint();
    const tw::MatchOptions match{.seed = 3, .config = tw::encode(Config{1})};
    tw::Peer ours(game, here, {.players = {0}, .peers = {{there.local_address(), {1}}}, .match = match});
    tw::Peer theirs(game, there, {.players = {1}, .peers = {{here.local_address(), {0}}}, .match = match});

    std::optional<Tape> tape;
    Checksums their_final;
    for (tw::Time now; now < tw::Time(10s); now += 10ms) {
        network.advance_to(now);
        ours.set_input(0, pad_at(now.time_since_epoch() / 50ms, 0));
        theirs.set_input(1, pad_at(now.time_since_epoch() / 50ms, 1));
        ours.update(now);
        theirs.update(now);
        if (!tape && ours.has_timeline()) tape.emplace(ours.timeline());
        for (const tw::Frame frame : theirs.final_frames()) {
            their_final[frame] = theirs.timeline().checksum(frame, tw::Coverage::everything()).value();
        }
    }
    their_final.erase(their_final.upper_bound(ours.timeline().confirmed_frame()), their_final.end());
    REQUIRE(their_final.size() > 120);

    const tw::Recording recording = tape.value().finish();
    CHECK(agrees(their_final, played_back(game, recording)));
    CHECK(verify(game, recording).compared_frames == recording.info().frames());
    CHECK_FALSE(verify(make_game({.stumble_at = 33}), recording));
    CHECK(contains(*html_report(game, recording), "Input of player 1"));
}

} // namespace peer_test
