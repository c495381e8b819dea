#include "support/allocations.hpp"
#include "support/check.hpp"
#include "sync/lean/arbiter.hpp"
#include "sync/lean/edit_coder.hpp"
#include "sync/yard.hpp"
#include "world/snapshots.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/math/random.hpp>

namespace repair_test {

using namespace yard;
using namespace timewarp::detail;

namespace {

template <class Write> tw::Bytes written(const Write& write) {
    tw::Bytes bytes;
    BitWriter out(bytes);
    write(out);
    out.finish();
    return bytes;
}

tw::Bytes damaged(tw::Bytes bytes, tw::Random& random) {
    bytes[random.below(bytes.size())] ^= std::byte{1} << random.below(8);
    if (random.chance(0.2)) bytes.resize(random.below(bytes.size()));
    return bytes;
}

/// A timeline with up to `changes` random edits in its one frame.
tw::Timeline strayed(tw::Random& random, int changes) {
    tw::Timeline timeline(make_game(), {.config = tw::encode(Config{.movers = 10, .rocks = 30})});
    for (int left = random.between(0, changes); left > 0; --left) {
        const tw::Entity entity = prop(random.between(0, 50));
        switch (random.below(4)) {
        case 0: timeline.edit().despawn(entity); break;
        case 1: timeline.edit().remove<Rock>(entity); break;
        case 2: timeline.edit().set_resource(Ledger{.left = left}); break;
        default:
            if (!timeline.world().alive(entity)) timeline.edit().spawn_as(entity);
            timeline.edit().set(entity, Scroll{noise(random.below(5), random.next())});
        }
    }
    timeline.advance();
    return timeline;
}

bool ask(Arbiter& arbiter, tw::Frame now, tw::Frame stint) {
    const tw::Bytes bytes =
        written([&](BitWriter& out) { RepairRequest{.stint = stint, .hashes = {1, 2}}.write(out); });
    BitReader in(bytes);
    return arbiter.read_request(in, now);
}

/// Its `load` refuses what its `save` writes.
struct Lopsided {
    std::uint8_t tilt = 200;

    template <class A> void save(A& a) const { a(tilt); }
    template <class A> void load(A& a) { a(tw::quantised(tilt, {.min = 0, .max = 150})); }
};

} // namespace

TEST_CASE("a repair makes any state into the server's and a damaged one is refused or still a world") {
    int refused = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        tw::Random random(seed);
        const tw::Timeline server = strayed(random, 8);
        tw::Timeline client = strayed(random, 8);
        const tw::Log log;
        WorldLog world(server, log);
        world.capture();
        RecordCoder coder(*rules_of(client)->schema);
        const tw::Snapshot ours = *client.snapshot(1);
        tw::Snapshot theirs = client.blank_snapshot();

        RepairRequest request{.frame = 1};
        request.describe(data_of(ours), coder);
        const tw::Bytes answer = written([&](BitWriter& out) { CHECK(write_repair(out, request, world)); });
        const auto read = [&](const tw::Bytes& bytes) {
            BitReader in(bytes, Floats::finite);
            std::ignore = in.get_varint();
            read_repair(in, data_of(ours), request.hashes.size(), coder, data_of(theirs));
            return in.at_end();
        };
        REQUIRE(read(answer));
        CHECK(theirs.checksum() == server.checksum(1));

        for (int i = 0; i < 25; ++i) {
            if (!read(damaged(answer, random))) {
                ++refused;
                continue;
            }
            client.reset(theirs);
            CHECK(client.checksum(client.frame()) == theirs.checksum());
        }
    }
    CHECK(refused > 100);
}

TEST_CASE("edits make one world into another and damaged ones are refused or harmless") {
    int refused = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
        tw::Random random(seed);
        const tw::Snapshot before = *strayed(random, 8).snapshot(1);
        const tw::Snapshot after = *strayed(random, 8).snapshot(1);
        const auto schema = data_of(before).schema;
        Store store(schema);
        const auto become = [&](const tw::Snapshot& state) {
            apply_snapshot(store, data_of(state),
                           [&](tw::Entity entity) { store.entities().add(entity, nullptr); });
        };
        EditCoder coder(schema);
        become(after);
        const tw::Bytes edits = written([&](BitWriter& out) {
            coder.write_group(out, 3, data_of(before), store);
            EditCoder::write_end(out);
        });
        const auto play = [&](const tw::Bytes& bytes) {
            become(before);
            BitReader in(bytes);
            while (EditCoder::read_place(in)) coder.read_group(in, &store);
            tw::Snapshot result = make_snapshot(schema);
            take_snapshot(data_of(result), 1, {}, [&](TypeId type) { return store.column(type).view(); });
            return result;
        };
        REQUIRE(coder.accepts(edits));
        CHECK(play(edits).checksum() == after.checksum());

        for (int i = 0; i < 25; ++i) {
            const tw::Bytes bytes = damaged(edits, random);
            if (coder.accepts(bytes)) {
                REQUIRE_OK(make_snapshot(schema).decode(play(bytes).encode()));
            } else {
                ++refused;
            }
        }
    }
    CHECK(refused > 100);
}

TEST_CASE("a client that asks for repairs without end gets few of them") {
    constexpr int tick_rate = 60;
    Arbiter arbiter(tick_rate);
    int answered = 0;
    for (tw::Frame now = 0; now < tw::Frame{600} * tick_rate; ++now) {
        arbiter.update(now);
        if (arbiter.lean()) REQUIRE(ask(arbiter, now, arbiter.stint()));
        if (arbiter.due(0) == nullptr) continue;
        arbiter.on_repair_queued(0);
        ++answered;
    }
    CHECK(answered > 20);
    CHECK(answered < 70);
}

TEST_CASE("a client has three repairs saved up and earns another in five seconds") {
    for (const tw::Frame wait : {299, 300}) {
        Arbiter arbiter(60);
        for (int request = 0; request < 1 + 3; ++request) REQUIRE(ask(arbiter, 6000, 0)); // Joining is free.
        CHECK(arbiter.lean());
        REQUIRE(ask(arbiter, 6000 + wait, 0));
        CHECK(arbiter.lean() == (wait == 300));
        CHECK((arbiter.due(0) != nullptr) == (wait == 300));
    }
}

TEST_CASE("edits may take half of a client's budget for good and a second's budget besides") {
    constexpr std::size_t budget = 16'000;
    for (const std::size_t over : {0, 1}) {
        Arbiter arbiter(60);
        tw::Frame now = 0;
        const auto moved_by = [&](std::size_t bytes) {
            return arbiter.weigh_edits({.bytes = bytes, .budget = budget}, now += 60);
        };
        REQUIRE_FALSE(moved_by(budget / 2 + budget));
        for (int second = 0; second < 100; ++second) REQUIRE_FALSE(moved_by(budget / 2));
        CHECK(moved_by(budget / 2 + over) == (over == 1));
        CHECK(arbiter.lean() == (over == 0));

        Arbiter queueing(60);
        CHECK(queueing.weigh_edits({.budget = budget, .queued = budget + over}, 1) == (over == 1));
    }
}

TEST_CASE("a repair of over 16 MiB is refused before memory is taken for it") {
    constexpr std::size_t mebibyte = 1 << 20;
    tw::Game game = make_game();
    game.setup([](tw::World& world) {
        for (int i = 0; i < 16; ++i)
            world.spawn_as(prop(i), Scroll{std::vector<std::uint32_t>(mebibyte / 4)});
    });
    const tw::Timeline server(game, {.window = 1});
    const tw::Log log;
    WorldLog world(server, log);
    world.capture();
    RepairRequest request{.hashes = {0}};
    tw::Bytes answer;
    BitWriter out(answer);
    bool whole = true;
    CHECK(support::bytes_allocated_in([&] { whole = write_repair(out, request, world); }) < 100);
    CHECK_FALSE(whole);
}

TEST_CASE("a queue of edits moves a client and a repair that is on its way does not") {
    Arbiter arbiter(60);
    REQUIRE(ask(arbiter, 0, 0));
    arbiter.on_repair_queued(500'000);
    CHECK(!arbiter.weigh_edits({.bytes = 100, .budget = 16'000, .queued = 510'000}, 1));
    CHECK(arbiter.weigh_edits({.bytes = 100, .budget = 16'000, .queued = 520'000}, 2));
    CHECK(!arbiter.lean());
}

TEST_CASE("an occasional repair never moves a client and none is sent before the last has arrived") {
    Arbiter arbiter(60);
    for (std::uint64_t i = 1; i <= 100; ++i) {
        REQUIRE(ask(arbiter, static_cast<tw::Frame>(i) * 300, 0));
        if (i > 1) CHECK(arbiter.due(i - 2) == nullptr);
        REQUIRE(arbiter.due(i - 1) != nullptr);
        arbiter.on_repair_queued(i);
    }
    CHECK(arbiter.stint() == 0);
    CHECK(!ask(arbiter, 0, 2));
}

TEST_CASE("a value of a record that does not decode leaves the others whole") {
    tw::Game game = make_game();
    game.component<Lopsided>("A lopsided one");
    tw::Timeline timeline(game);
    const tw::Entity entity = timeline.edit().spawn(Lopsided{}, Door{.value = 42});
    timeline.advance();
    const tw::Snapshot ours = timeline.snapshot(1).value();
    tw::Snapshot copy = timeline.blank_snapshot();
    RecordCoder coder(*rules_of(timeline)->schema);
    coder.append(data_of(copy), entity, coder.record_of(data_of(ours), entity));
    CHECK(copy.find<Lopsided>(entity)->tilt == 0);
    CHECK(copy.find<Door>(entity)->value == 42);
}

} // namespace repair_test
