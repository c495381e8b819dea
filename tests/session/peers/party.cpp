#include "party.hpp"

#include "support/allocations.hpp"

#include <timewarp/math/trigonometry.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace party {
namespace {

constexpr int machine_count = 12;

struct Ballast {
    std::uint64_t weight = 0;
    template <class A> void serialize(A& a) { a(CEREAL_NVP(weight)); }
};

void remember(tw::World& world, const tw::Step& step) {
    std::uint64_t& memory = world.modify_resource<Memory>().inputs;
    for (tw::Player player = 0; player < step.max_players(); ++player) {
        const Stick& stick = step.input<Stick>(player);
        const int flags = int{stick.jump} + 2 * int{step.joined(player)} + 4 * int{step.left(player)};
        memory = memory * 1'000'003 + static_cast<std::uint64_t>(8 * stick.turn + flags);
    }
}

void move(tw::World& world, const tw::Step& step) {
    for (tw::Player player = 0; player < step.max_players(); ++player) {
        const tw::Entity entity = body_of(player);
        if (step.left(player)) world.despawn(entity);
        if (step.joined(player)) world.spawn_as(entity, Body{.shirt = step.join_data<Shirt>(player).number});
        if (!world.alive(entity)) continue;
        const Stick& stick = step.input<Stick>(player);
        Body& body = world.modify<Body>(entity);
        body.angle += static_cast<float>(stick.turn) * step.dt();
        body.sine = tw::sin(body.angle);
        body.x += tw::cos(body.angle) * step.dt();
        body.jumps += stick.jump ? 1 : 0;
    }
}

void plant_faults(tw::World& world, const tw::Step& step, const Rules& rules) {
    if (!world.alive(body_of(0))) return;
    Body& body = world.modify<Body>(body_of(0));
    if (step.frame() == rules.nan_at) body.x = std::numeric_limits<float>::quiet_NaN();
    if (step.frame() < rules.wrong_sine_at || rules.wrong_sine_at == 0) return;
    body.sine = std::bit_cast<float>(std::bit_cast<std::uint32_t>(body.sine) ^ 1);
}

template <class Session> void update(Machine& machine, Session& session, tw::Time now) {
    machine.allocations += support::allocations_in([&] { session.update(now); });
    machine.events.insert(machine.events.end(), session.events().begin(), session.events().end());
    for (const tw::Frame frame : session.final_frames()) {
        machine.checksums[frame] = session.timeline().checksum(frame, tw::Coverage::everything()).value();
    }
    if (session.has_timeline()) {
        machine.deepest =
            std::max(machine.deepest, session.timeline().frame() - session.timeline().confirmed_frame());
    }
}

} // namespace

tw::Game make_game(const Rules& rules) {
    tw::Game game({.tick_rate = 60, .max_players = rules.players});
    game.input<Stick>(
        {.merge = [](const Stick& a, const Stick& b) { return Stick{b.turn, a.jump || b.jump}; },
         .release = [](const Stick& used) { return Stick{used.turn, false}; }});
    game.join_data<Shirt>();
    // Peers must ignore a tolerance, however lax.
    game.component<Body>(
        "Body", {.log_corrections = true, .tolerance = [](const Body&, const Body&) { return true; }});
    game.component<Ballast>("Ballast");
    game.resource<Memory>("Memory", {.tracking = tw::Tracking::unsent});
    game.setup([rules](tw::World& world) {
        for (int i = 0; i < rules.ballast; ++i) world.spawn(Ballast{world.random().next()});
    });
    game.system("remember", remember);
    game.system("move", move);
    game.system("faults",
                [rules](tw::World& world, const tw::Step& step) { plant_faults(world, step, rules); });
    return game;
}

tw::Entity body_of(tw::Player player) {
    return tw::Entity::from_id(static_cast<std::uint32_t>(player) + 1);
}

Stick restless(tw::Player player, tw::Frame frame) {
    return {static_cast<std::int8_t>((frame * 7 + tw::Frame{player} * 13) % 23 - 11), frame % 5 == 0};
}

bool Relay::try_send(const tw::Address& to, tw::ByteView bytes) {
    const auto index = static_cast<int>(to.id());
    return !cut.contains(index) && inner_->send((*party_)[index].relay.endpoint(), bytes);
}

tw::Transport::Arrival Relay::try_receive(std::span<std::byte> buffer) {
    const std::optional<tw::Datagram> datagram = inner_->receive();
    if (!datagram) return {};
    std::ranges::copy(datagram->bytes, buffer.begin());
    int from = 0;
    while ((*party_)[from].relay.endpoint() != datagram->from) ++from;
    return {Arrival::Kind::datagram, tw::Address::from_id(from), datagram->bytes.size()};
}

std::vector<tw::PeerEvent> Machine::seen(Kind kind) const {
    std::vector<tw::PeerEvent> found = events;
    std::erase_if(found, [&](const tw::PeerEvent& event) { return event.kind != kind; });
    return found;
}

tw::PeerEvent Machine::only(Kind kind) const {
    const std::vector<tw::PeerEvent> found = seen(kind);
    REQUIRE_MESSAGE(found.size() == 1, to_string(kind));
    return found.front();
}

Party::Party(const tw::LinkOptions& link, std::uint64_t seed) : network(seed) {
    for (int index = 0; index < machine_count; ++index) {
        machines.push_back({Relay(*this, network.add_endpoint(), index)});
        for (int other = 0; other < index; ++other) set_link(other, index, link);
    }
}

void Party::set_link(int a, int b, const tw::LinkOptions& link) {
    network.set_link(machines[a].relay.endpoint(), machines[b].relay.endpoint(), link);
}

void Party::isolate(int index, bool cut) {
    const auto set = [cut](Relay& from, int to) {
        cut ? void(from.cut.insert(to)) : void(from.cut.erase(to));
    };
    for (int other = 0; other < machine_count; ++other) {
        set(machines[index].relay, other);
        set(machines[other].relay, index);
    }
}

tw::PeerOptions Party::options_for(int index, int founders, tw::PeerOptions options) {
    options.players = {index};
    for (int other = 0; other < founders; ++other) {
        if (other != index) options.peers.push_back({tw::Address::from_id(other), {other}});
    }
    return options;
}

tw::Peer& Party::start_peer(int index, tw::PeerOptions options, const tw::Game& game) {
    crash(index);
    Machine& machine = machines[index];
    options.on_tick = [&machine](tw::Frame frame) {
        if (!machine.play) return;
        for (const tw::Player player : machine.peer->players()) {
            machine.peer->set_input(player, machine.play(player, frame));
        }
    };
    options.on_match = [&machine](tw::Timeline&) { machine.checksums.clear(); };
    return machine.peer.emplace(game, machine.transport(), std::move(options));
}

tw::Spectator& Party::start_spectator(int index, int host, tw::SpectatorOptions options,
                                      const tw::Game& game) {
    crash(index);
    options.peer = tw::Address::from_id(host);
    return machines[index].spectator.emplace(game, machines[index].transport(), std::move(options));
}

void Party::start_founders(int count, const tw::PeerOptions& options, const tw::Game& game) {
    for (int index = 0; index < count; ++index) start_peer(index, options_for(index, count, options), game);
}

void Party::crash(int index) {
    Machine& machine = machines[index];
    machine.peer.reset();
    machine.spectator.reset();
    machine.checksums.clear();
    machine.events.clear();
    machine.frozen = false;
}

void Party::step(tw::Duration time) {
    network.advance_to(network.now() + time);
    for (Machine& machine : machines) {
        if (machine.frozen) continue;
        if (machine.peer) update(machine, *machine.peer, network.now());
        if (machine.spectator) update(machine, *machine.spectator, network.now());
    }
}

void Party::run_for(tw::Duration time) {
    for (const tw::Time end = network.now() + time; network.now() < end;) step();
}

void Party::run_until(const std::function<bool()>& done) {
    for (const tw::Time end = network.now() + 2min; !done() && network.now() < end;) step();
    REQUIRE(done());
}

void Party::run_to(tw::Frame frame) {
    run_until([&] {
        return std::ranges::all_of(machines, [&](const Machine& machine) {
            return machine.frozen || (!machine.peer && !machine.spectator) || machine.confirmed() >= frame;
        });
    });
}

tw::Frame Party::agreement(int a, int b) const {
    tw::Frame shared = 0;
    for (const auto& [frame, checksum] : machines[a].checksums) {
        const auto found = machines[b].checksums.find(frame);
        if (found == machines[b].checksums.end()) continue;
        if (found->second != checksum) return -1;
        ++shared;
    }
    return shared;
}

void Party::check_agreed_at(tw::Frame frame) {
    run_to(frame);
    std::vector<int> running;
    for (int index = 0; index < machine_count; ++index) {
        if (!machines[index].frozen && machines[index].confirmed() >= 0) running.push_back(index);
    }
    REQUIRE(running.size() >= 2);
    for (const int index : running) {
        CAPTURE(index);
        CHECK(machines[index].checksums.contains(frame));
        CHECK(agreement(index, running.front()) > 0);
        CHECK(machines[index].seen(Kind::desync).empty());
    }
}

} // namespace party
