// One peer or spectator, fed all that it received in a real match. The scenario says which of the match's
// machines it is, and an item's tag which of them sent the datagram.

#include "fuzz/game.hpp"
#include "fuzz/tap.hpp"
#include "sync/peers/keying.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/session/peer.hpp>
#include <timewarp/session/spectator.hpp>

#include <algorithm>
#include <array>

namespace fuzz::peers {
namespace {

/// Three found the match. Of those, one goes wrong and recovers, and one falls silent.
enum Role : std::uint8_t { sponsor, faulty, leaver, newcomer, spectator, other_game, roles };

/// Any other remainder is an update.
constexpr int tags = 8;
constexpr std::uint8_t update_tag = tags - 1;

std::uint64_t running_machine = 0;

const tw::Game& game_for(Role role) {
    static const tw::Game usual = make_game();
    static const tw::Game wrong = make_game({.faulty_from = 8, .faulty_to = 8});
    static const tw::Game other = make_game({.players = 6});
    if (role == other_game) return other;
    return role == faulty || role == spectator ? wrong : usual;
}

class Machine {
public:
    explicit Machine(Role role) : tap(role), role_(role) {
        running_machine = role;
        if (role == spectator) {
            spectator_.emplace(game_for(role), tap, tw::SpectatorOptions{.peer = Tap::address_of(sponsor)});
        } else {
            peer_.emplace(game_for(role), tap, options());
        }
    }

    void update(tw::Duration gap) {
        running_machine = role_;
        now_ += gap;
        peer_ ? update(*peer_) : update(*spectator_);
    }

    void close() { peer_ ? peer_->close() : spectator_->close(); }

    /// Whether it has come through all that its role has in the real match.
    [[nodiscard]] bool went_far() const {
        using enum tw::PeerEvent::Kind;
        constexpr std::array<tw::PeerEvent::Kind, roles> last{left, recovered, joined, left, desync, ended};
        return std::ranges::count(events_, last[role_]) > 0;
    }

    Tap tap;

private:
    tw::PeerOptions options() {
        tw::PeerOptions chosen{.players = {role_},
                               .join_data = tw::encode(Label{"name"}),
                               .match = {.config = tw::encode(Config{1})},
                               .interrupted_after = 4 * tick,
                               .timeout = 8 * tick,
                               .checksum_interval = 3};
        for (const Role other : {sponsor, faulty, leaver}) {
            if (other != role_ && (role_ <= leaver || other == sponsor))
                chosen.peers.push_back({Tap::address_of(other), {other}});
        }
        if (role_ == faulty) chosen.recover_from = sponsor;
        chosen.on_tick = [this](tw::Frame frame) { peer_->set_input(role_, pad_for(role_, frame)); };
        return chosen;
    }

    template <class Session> void update(Session& session) {
        session.update(now_);
        std::ignore = session.stats();
        std::ignore = session.next_tick();
        for (const tw::PeerEvent& event : session.events()) events_.push_back(event.kind);
        if (session.has_timeline()) check_state(session.timeline());
    }

    Role role_;
    tw::Time now_{};
    std::optional<tw::Peer> peer_;
    std::optional<tw::Spectator> spectator_;
    std::vector<tw::PeerEvent::Kind> events_;
};

bool run(const Script& script) {
    Machine machine(static_cast<Role>(script.scenario % roles));
    for (const auto& [tag, bytes] : script.items) {
        tag % tags < roles ? machine.tap.deliver(tag % tags, bytes) : machine.update(gap_for(tag));
    }
    machine.close();
    return machine.went_far();
}

std::vector<Script> seeds() {
    constexpr std::array<int, roles> first_step{0, 0, 0, 5, 4, 0};
    constexpr int leaver_stops = 18;
    std::vector<Script> scripts(roles);
    std::array<std::optional<Machine>, roles> machines;
    for (int step = 0; step < 36; ++step) {
        for (std::uint8_t role = 0; role < roles; ++role) {
            if (step < first_step[role] || (role == leaver && step >= leaver_stops)) continue;
            if (!machines[role]) {
                scripts[role].scenario = role;
                machines[role].emplace(Role{role}).tap.on_send = [&, role](std::size_t to,
                                                                           tw::ByteView bytes) {
                    if (!machines[to] || (to == leaver && step >= leaver_stops)) return;
                    // So that one survivor holds more of the leaver's inputs, and must relay them.
                    if (role == leaver && to == faulty && step >= leaver_stops - 2) return;
                    machines[to]->tap.deliver(role, bytes);
                    scripts[to].items.push_back({role, copy_of(bytes)});
                };
            }
            scripts[role].items.push_back({update_tag});
            machines[role]->update(tick);
        }
    }
    machines[sponsor]->close();
    for (Script& script : scripts) script.items.push_back({update_tag});
    return scripts;
}

} // namespace
} // namespace fuzz::peers

const fuzz::Target fuzz::peers_target{"peers", peers::seeds, peers::run};

// The linker takes these in place of the library's. Each run then has the keys of the match that the seeds
// came from, and a datagram stays on its link however it is changed.

std::uint64_t timewarp::detail::peers::fresh_nonce() {
    return fuzz::peers::running_machine + 1;
}

std::uint32_t timewarp::detail::peers::keyed_hash(ByteView /*body*/, std::uint64_t key) noexcept {
    return static_cast<std::uint32_t>(key);
}
