#include "support/check.hpp"
#include "sync/frame_receiver.hpp"
#include "sync/frame_sender.hpp"
#include "sync/replicator.hpp"
#include "sync/snapshot_receiver.hpp"
#include "sync/stamp.hpp"
#include "sync/yard.hpp"
#include "world/entity_coding.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/math/random.hpp>

#include <algorithm>

namespace streams_test {

using namespace yard;
using namespace timewarp::detail;

namespace {

constexpr std::size_t packet_bits = std::size_t{8} * 1200;

template <class Write> tw::Bytes bits_of(const Write& write) {
    tw::Bytes bytes;
    BitWriter out(bytes);
    write(out);
    out.finish();
    return bytes;
}

/// A replicator and a receiver, between which a test carries the packets itself.
struct Replication {
    struct Part {
        Sequence sequence;
        tw::Frame frame;
        std::size_t index;
        tw::Bytes bytes;
    };

    explicit Replication(const Config& config = {}) : server(make_game(), {.config = tw::encode(config)}) {}

    std::vector<Part> send(tw::Frame frame, std::size_t bits = packet_bits, bool unlimited = true) {
        while (server.frame() < frame) server.advance();
        world.capture();
        replicator.plan([&](tw::Entity entity) { return entity == hidden ? 0.0F : 1.0F; });
        std::vector<Part> parts;
        for (bool another = true; another; ++next) {
            parts.push_back({next, frame, parts.size(), bits_of([&](BitWriter& out) {
                                 another = replicator.write_part(out, next, {bits, packet_bits, unlimited});
                             })});
        }
        return parts;
    }

    void deliver(const Part& part) {
        BitReader in(part.bytes, Floats::finite);
        REQUIRE(receiver.read_part(in, part.frame, part.index, {}) == Reading::sound);
    }

    void deliver_and_ack(const std::vector<Part>& parts) {
        for (const Part& part : parts) {
            deliver(part);
            replicator.on_ack(part.sequence);
        }
    }

    /// What the receiver can say of a frame.
    tw::Snapshot known(tw::Frame frame) {
        tw::Snapshot snapshot = server.blank_snapshot();
        receiver.fill(snapshot, frame, receiver.arrivals().after(frame - 1).front().unlisted());
        return snapshot;
    }

    void set_door(int value) { server.edit().set(door, Door{.value = value}); }

    tw::Timeline server;
    tw::Log log;
    WorldLog world{server, log};
    Replicator replicator{world};
    SnapshotReceiver receiver{*rules_of(server)};
    Sequence next = 0;
    tw::Entity hidden;
};

} // namespace

TEST_CASE("an entity that a snapshot omits is unchanged only if every part has come") {
    for (const bool lose_one : {false, true}) {
        CAPTURE(lose_one);
        Replication link({.movers = 8});
        link.deliver_and_ack(link.send(20));
        const auto parts = link.send(30, 1000);
        REQUIRE(parts.size() == 2);
        if (!lose_one) link.deliver(parts[0]);
        link.deliver(parts[1]);

        tw::Timeline client(make_game(),
                            {.role = tw::Role::client, .config = tw::encode(Config{.movers = 8})});
        REQUIRE_OK(client.join(1, 0));
        REQUIRE_OK(client.set_input(25, 0, Pad{.knock = true}));
        REQUIRE_OK(client.leave(26, 0));
        while (client.frame() < 32) client.advance();
        REQUIRE(client.world().get<Door>(door).open);
        REQUIRE_OK(client.insert(link.known(30)));
        client.reconcile();

        CHECK(link.known(30).coverage().covers(door) == !lose_one);
        CHECK(client.world().get<Door>(door).open == lose_one);
    }
}

TEST_CASE("deltas from one baseline give the right values in either order and each can be a baseline") {
    for (const bool reversed : {false, true}) {
        for (const tw::Frame acked : {22, 24}) {
            Replication link;
            link.set_door(100);
            link.deliver_and_ack(link.send(20));
            link.set_door(104);
            const auto first = link.send(22);
            link.set_door(109);
            const auto second = link.send(24);
            link.deliver((reversed ? second : first)[0]);
            link.deliver((reversed ? first : second)[0]);
            CHECK(link.known(22).find<Door>(door)->value == 104);
            CHECK(link.known(24).find<Door>(door)->value == 109);

            link.replicator.on_ack((acked == 22 ? first : second)[0].sequence);
            link.set_door(110);
            const auto third = link.send(26);
            link.deliver(third[0]);
            CHECK(link.known(26).find<Door>(door)->value == 110);
            CHECK(third[0].bytes.size() <= 5);
        }
    }
}

TEST_CASE("a delta for an entity that is long forgotten does not reach the one that took its place") {
    const tw::Timeline server(make_game());
    const Rules& rules = *rules_of(server);
    RecordCoder coder(*rules.schema);
    const tw::Snapshot state = *server.snapshot(0);
    const tw::ByteView made = coder.record_of(data_of(state), door);
    const tw::Bytes record(made.begin(), made.end());
    const tw::Entity heir = tw::Entity::from_id(901);
    const tw::Frame later = 3 * history_frames(rules.options.tick_rate);

    for (const int handle : {0, 1}) {
        CAPTURE(handle);
        SnapshotReceiver receiver(rules);
        const auto read = [&](tw::Frame frame, const auto& write_entries) {
            const tw::Bytes part = bits_of([&](BitWriter& out) {
                out.put_varint(1); // The baseline is the frame before.
                write_entries(out);
                put_entry_kind(out, EntryKind::end);
                out.put_bool(false);
                out.put_varint(static_cast<std::uint64_t>(Unlisted::unknown));
            });
            BitReader in(part);
            return receiver.read_part(in, frame, 0, {});
        };
        const auto whole = [&](int name, tw::Entity entity) {
            return [&, name, entity](BitWriter& out) {
                put_entry_kind(out, EntryKind::whole);
                out.put_signed_varint(name);
                put_entity(out, entity);
                coder.write(out, record, std::nullopt);
            };
        };
        const auto door_gone = [](BitWriter& out) {
            put_entry_kind(out, EntryKind::gone);
            put_entity(out, door);
        };
        const auto delta = [&](BitWriter& out) {
            put_entry_kind(out, EntryKind::delta);
            out.put_signed_varint(handle);
            coder.write(out, record, record);
        };
        REQUIRE(read(1, whole(0, door)) == Reading::sound);
        REQUIRE(read(2, door_gone) == Reading::sound);
        REQUIRE(read(later, [](BitWriter&) {}) == Reading::sound);
        REQUIRE(read(later + 1, whole(1, heir)) == Reading::sound);
        CHECK(read(later + 2, delta) == (handle == 1 ? Reading::sound : Reading::malformed));
    }
}

TEST_CASE("a value that goes back to what was acknowledged is still sent") {
    Replication link;
    link.set_door(1);
    link.deliver_and_ack(link.send(2));
    link.set_door(2);
    link.deliver(link.send(4)[0]);
    link.set_door(1);
    link.deliver(link.send(6)[0]);
    CHECK(link.known(6).find<Door>(door)->value == 1);
}

TEST_CASE("while changes are left out a wrong spawn is still denied and what stands still is repeated") {
    Replication link({.movers = 12});
    link.deliver_and_ack(link.send(1));
    int reminders = 0;
    for (tw::Frame frame = 2; frame < 200; ++frame) {
        link.deliver_and_ack(link.send(frame, 700, false));
        const tw::Snapshot snapshot = link.known(frame);
        REQUIRE(snapshot.entities().size() < 12);
        REQUIRE(snapshot.coverage().covers(tw::Entity::from_id(77)));
        reminders += snapshot.find<Door>(door) != nullptr ? 1 : 0;
    }
    CHECK(reminders >= 2);
}

TEST_CASE("whatever is lost or reordered or hidden the receiver says nothing false") {
    for (std::uint64_t seed = 1; seed <= 6; ++seed) {
        CAPTURE(seed);
        tw::Random random(seed);
        Replication link({.movers = 4});
        std::vector<Replication::Part> flying;
        std::vector<tw::Snapshot> truths;
        int whole = 0;
        for (tw::Frame frame = 1; frame < 500; ++frame) {
            const tw::Entity victim = prop(random.between(4, 12));
            if (random.chance(0.1))
                link.server.world().alive(victim) ? link.server.edit().despawn(victim)
                                                  : void(link.server.edit().spawn_as(victim, Door{}));
            if (random.chance(0.1)) link.server.edit().set(door, Scroll{noise(random.below(5), frame)});
            if (random.chance(0.05)) link.server.edit().remove<Scroll>(door);
            if (random.chance(0.05)) link.hidden = prop(random.between(0, 12));
            const auto bits = static_cast<std::size_t>(random.between(400, 3000));
            for (auto& part : link.send(frame, bits, random.chance(0.7))) {
                const bool outage = frame > 200 && frame < 340 && seed % 2 == 0;
                if (!outage && random.chance(0.8)) flying.push_back(std::move(part));
            }
            truths.push_back(
                *link.server.snapshot(frame, tw::Coverage::all_but({link.hidden ? link.hidden : prop(99)})));

            random.shuffle(std::span(flying));
            for (; flying.size() > 3; flying.pop_back()) {
                const Replication::Part& part = flying.back();
                if (link.receiver.stale(part.frame)) continue;
                link.deliver(part);
                if (random.chance(0.8)) link.replicator.on_ack(part.sequence);

                const tw::Snapshot known = link.known(part.frame);
                tw::Timeline judge(make_game());
                for (const tw::Entity entity :
                     std::vector(judge.world().entities().begin(), judge.world().entities().end()))
                    judge.edit().despawn(entity);
                judge.advance();
                judge.reset(truths[part.frame - 1]);
                REQUIRE(judge.checksum(part.frame, known.coverage()) == known.checksum());
                whole += known.coverage().entities.empty() && !known.coverage().only_listed ? 1 : 0;
            }
        }
        CHECK(whole > 100);
    }
}

TEST_CASE("a frame number keeps its meaning across the wrap of its short form") {
    Stamper stamper;
    const tw::Frame wrap = tw::Frame{5} << short_frame_bits;
    tw::Frame newest = -1;
    for (tw::Frame frame = wrap - 100; frame < wrap + 100; ++frame) {
        const tw::Bytes bytes = bits_of([&](BitWriter& out) { stamper.write(out, frame, frame, 0, 0); });
        BitReader in(bytes);
        REQUIRE(Stamp::read(in, newest).frame == frame);
        CHECK((newest < 0 || bytes.size() == 3));
        stamper.on_ack(newest = frame);
    }
}

TEST_CASE("the authority's frames all arrive as they were through loss and reordering and spills") {
    tw::Timeline server(make_game());
    const Rules& rules = *rules_of(server);
    FrameLog log(rules);
    FrameSender sender;
    FrameReceiver receiver(rules);
    tw::Random random(3);
    std::vector<tw::FrameInputs> truths(1);
    std::vector<std::pair<tw::Frame, tw::Bytes>> flying;
    int spills = 0;
    tw::Frame checked = 0;

    for (tw::Frame frame = 1; frame <= 1000; ++frame) {
        for (tw::Player player = 0; player < 4; ++player)
            REQUIRE_OK(server.set_input(frame, player, restless(frame, player)));
        if (frame % 50 == 7) REQUIRE_OK(server.join(frame, 1, Team{3}));
        if (frame % 50 == 30) REQUIRE_OK(server.leave(frame, 1));
        if (frame % 20 == 0) REQUIRE_OK(server.command(frame, Decree{noise(frame % 100 == 0 ? 500 : 2, 1)}));
        server.advance();
        log.add(frame, truths.emplace_back(*server.inputs(frame)), *effects_of(server, frame));

        const auto spill = [&](FunctionRef<void(BitWriter&)> body) {
            const tw::Bytes message = bits_of(body);
            BitReader in(message);
            CHECK(receiver.read(in, get_frame(in), {}) == Reading::sound);
            return ++spills > 0;
        };
        const auto none = [](tw::Frame, tw::Player) -> const tw::PlayerInput* { return nullptr; };
        tw::Bytes packet =
            bits_of([&](BitWriter& out) { sender.write(out, packet_bits, frame, log, {}, none, spill); });
        REQUIRE(packet.size() <= 1200);
        if (random.chance(0.6)) flying.emplace_back(frame, std::move(packet));

        random.shuffle(std::span(flying));
        for (; flying.size() > 2; flying.pop_back()) {
            BitReader in(flying.back().second);
            REQUIRE(receiver.read(in, flying.back().first, {}) == Reading::sound);
            sender.on_ack(flying.back().first);
        }
        while (const ConfirmedFrame* got = receiver.find(checked + 1)) {
            REQUIRE(got->inputs == truths[++checked]);
            REQUIRE(got->effects.all().size() == got->inputs.commands.size());
        }
    }
    CHECK(checked > 980);
    CHECK(spills == 10);
}

TEST_CASE("an input that is relayed ahead of its frame keeps its value and none of its flags") {
    tw::Timeline server(make_game());
    const Rules& rules = *rules_of(server);
    FrameLog log(rules);
    server.advance();
    log.add(1, *server.inputs(1), *effects_of(server, 1));
    const tw::PlayerInput early{.value = tw::encode(Pad{.knock = true}),
                                .guessed = true,
                                .joined = true,
                                .left = true,
                                .join_data = tw::encode(Team{3})};
    const auto held = [&](tw::Frame frame, tw::Player player) {
        return frame == 2 && player == 1 ? &early : nullptr;
    };
    const auto no_spill = [](FunctionRef<void(BitWriter&)>) { return false; };
    const tw::Bytes packet =
        bits_of([&](BitWriter& out) { FrameSender().write(out, packet_bits, 1, log, {}, held, no_spill); });

    FrameReceiver receiver(rules);
    BitReader in(packet);
    REQUIRE(receiver.read(in, 1, {}) == Reading::sound);
    REQUIRE(receiver.relayed().size() == 1);
    CHECK(receiver.relayed()[0].frame == 2);
    CHECK(receiver.relayed()[0].player == 1);
    CHECK(receiver.relayed()[0].input == tw::PlayerInput{.value = early.value});
}

} // namespace streams_test
