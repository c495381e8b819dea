#pragma once

#include "support/check.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/game/game.hpp>
#include <timewarp/net/simulated_network.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/session/spectator.hpp>

#include <cmath>
#include <deque>
#include <map>
#include <set>

/// A small game, and machines that play it with each other in virtual time.
namespace party {

namespace tw = timewarp;
using namespace std::chrono_literals;
using Kind = tw::PeerEvent::Kind;

struct Stick {
    std::int8_t turn = 0;
    bool jump = false;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(turn), CEREAL_NVP(jump)); }
};

struct Shirt {
    int number = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(number)); }
};

/// Each player has one, from its join to its leave.
struct Body {
    float angle = 0;
    float sine = 0;
    float x = 0;
    int jumps = 0;
    int shirt = 0;
    template <class A> void serialize(A& a) {
        a(CEREAL_NVP(angle), CEREAL_NVP(sine), CEREAL_NVP(x), CEREAL_NVP(jumps), CEREAL_NVP(shirt));
    }
};

/// It remembers all that the systems ever saw, so equal checksums mean equal inputs. A server would not send
/// it.
struct Memory {
    std::uint64_t inputs = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(inputs)); }
};

struct Rules {
    int players = 8;
    int ballast = 0;             ///< Entities that only make the state large.
    tw::Frame wrong_sine_at = 0; ///< The frame in which player 0's sine is wrong by one bit.
    tw::Frame nan_at = 0;        ///< The frame from which player 0's x is not a number.
};

[[nodiscard]] tw::Game make_game(const Rules& rules = {});
[[nodiscard]] tw::Entity body_of(tw::Player player);
/// It changes in every frame.
[[nodiscard]] Stick restless(tw::Player player, tw::Frame frame);

class Party;

/// A machine's transport. Its addresses are numbers, as a platform's relay would have them.
class Relay final : public tw::Transport {
public:
    Relay(Party& party, tw::Transport& inner, int index) : party_(&party), inner_(&inner), index_(index) {}

    [[nodiscard]] tw::Address local_address() const override { return tw::Address::from_id(index_); }
    [[nodiscard]] tw::Address endpoint() const { return inner_->local_address(); }

    std::set<int> cut; ///< The machines that get nothing from this one.

private:
    bool try_send(const tw::Address& to, tw::ByteView bytes) override;
    Arrival try_receive(std::span<std::byte> buffer) override;

    Party* party_;
    tw::Transport* inner_;
    int index_;
};

struct Machine {
    Relay relay;
    std::unique_ptr<tw::Transport> wrapper{}; ///< Used in place of the relay, if there is one.
    std::optional<tw::Peer> peer{};
    std::optional<tw::Spectator> spectator{};
    std::function<Stick(tw::Player, tw::Frame)> play = restless; ///< Empty leaves set_input() to the test.
    bool frozen = false;

    std::map<tw::Frame, std::uint64_t> checksums{}; ///< Of every final frame.
    std::vector<tw::PeerEvent> events{};
    tw::Frame deepest = 0;         ///< The most frames that were ever predicted.
    std::uint64_t allocations = 0; ///< By its updates.

    [[nodiscard]] tw::Transport& transport() { return wrapper ? *wrapper : relay; }
    [[nodiscard]] const tw::Timeline& timeline() const {
        return peer ? peer->timeline() : spectator->timeline();
    }
    [[nodiscard]] tw::Frame confirmed() const { return checksums.empty() ? -1 : checksums.rbegin()->first; }
    [[nodiscard]] std::vector<tw::PeerEvent> seen(Kind kind) const;
    /// The only event of its kind.
    [[nodiscard]] tw::PeerEvent only(Kind kind) const;
};

/// Machine I has player I, unless its options say otherwise.
class Party {
public:
    static constexpr tw::Duration tick = tw::Duration(1s) / 60 + 1ns;

    /// There is room for 12 machines, with `link` between any two.
    explicit Party(const tw::LinkOptions& link = {}, std::uint64_t seed = 1);

    [[nodiscard]] Machine& operator[](int index) { return machines[index]; }
    void set_link(int a, int b, const tw::LinkOptions& link);
    /// Loses all that `index` sends and is sent, or stops doing so.
    void isolate(int index, bool cut = true);

    /// `options` with machine `index`'s player, and those of the first `founders` machines as its peers.
    [[nodiscard]] static tw::PeerOptions options_for(int index, int founders, tw::PeerOptions options = {});
    /// Replaces whatever ran on the machine.
    tw::Peer& start_peer(int index, tw::PeerOptions options, const tw::Game& game = make_game());
    tw::Spectator& start_spectator(int index, int host, tw::SpectatorOptions options = {},
                                   const tw::Game& game = make_game());
    void start_founders(int count, const tw::PeerOptions& options = {}, const tw::Game& game = make_game());
    /// The machine stops without a word.
    void crash(int index);

    void step(tw::Duration time = tick);
    void run_for(tw::Duration time);
    /// Fails the test if that takes over two minutes.
    void run_until(const std::function<bool()>& done);
    /// Until every machine that runs has confirmed the frame.
    void run_to(tw::Frame frame);

    /// How many frames both have a checksum of, or -1 if any of those differ.
    [[nodiscard]] tw::Frame agreement(int a, int b) const;
    /// All that run have confirmed `frame`, agree on each frame that they share, and have seen no desync.
    void check_agreed_at(tw::Frame frame);

    tw::SimulatedNetwork network;
    std::deque<Machine> machines;
};

} // namespace party
