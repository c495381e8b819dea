#include "session/arena.hpp"
#include "support/allocations.hpp"
#include "sync/lean/repair.hpp"
#include "sync/snapshot_receiver.hpp"
#include "world/entity_coding.hpp"

/// The limits on a replicated world, at their full size. These take seconds and gigabytes.
namespace large_worlds_test {

using namespace yard;
using namespace timewarp::detail;

namespace {

/// The resources take the last of 2^20 places.
constexpr int most_entities = (1 << 20) - 1;

/// Its record is just under 1 MiB. Room is kept for twice the next record, so 1 GiB holds 1,022 of them.
Scroll mebibyte() {
    return {std::vector<std::uint32_t>((1 << 18) - 16)};
}
constexpr tw::Frame most_mebibytes = 1022;

/// The history is 2,000 frames.
constexpr int fast_tick_rate = 1000;

template <class Write> tw::Bytes bulk_note(tw::Frame frame, const Write& write_entries) {
    tw::Bytes bytes;
    BitWriter out(bytes);
    put_frame(out, frame);
    write_entries(out);
    put_entry_kind(out, EntryKind::end);
    out.finish();
    return bytes;
}

Reading read_bulk(SnapshotReceiver& receiver, tw::ByteView note) {
    BitReader in(note, Floats::finite);
    return receiver.read_bulk(in, {});
}

void check_refused(SnapshotReceiver& receiver, tw::ByteView note) {
    Reading reading{};
    CHECK(support::bytes_allocated_in([&] { reading = read_bulk(receiver, note); }) == 0);
    CHECK(reading == Reading::malformed);
}

} // namespace

TEST_SUITE_BEGIN("large" * doctest::skip());

TEST_CASE("a server replicates 1048575 entities and one more is misuse even if one has just gone") {
    tw::Game game({.tick_rate = 1});
    game.setup([](tw::World& world) {
        for (int i = 0; i < most_entities; ++i) world.spawn_as(prop(i));
    });
    Arena arena(
        {.game = game, .server = {.bytes_per_second = 4 << 20}, .steps_per_second = 10, .compare = false});
    Guest& guest = arena.add();
    arena.run_until([&] { return guest->state() == tw::ClientState::playing; }, 2min);
    CHECK(guest.world().alive(prop(0)));
    CHECK(guest.world().alive(prop(most_entities - 1)));

    arena.server->timeline().edit().despawn(prop(0));
    arena.run(2s);
    arena.server->timeline().edit().spawn();
    CHECK_MISUSE(arena.run(1s), "1,048,575 entities");
}

TEST_CASE("the store of either end takes no memory for an entity too many") {
    EntityVersions versions;
    const auto add = [&](int i) { return versions.add(prop(i), 0, tw::ByteView()).has_value(); };
    int added = 0;
    while (added < 1 << 20 && add(added)) ++added;
    CHECK(added == 1 << 20);
    CHECK(support::bytes_allocated_in([&] { CHECK_FALSE(add(added)); }) == 0);
}

TEST_CASE("a client remembers 1048576 entities that went and takes no memory for one more") {
    const auto gone = [](int first, int end) {
        return bulk_note(1, [&](BitWriter& out) {
            // Descending, which is the most work.
            for (int i = end - 1; i >= first; --i)
                put_entry_kind(out, EntryKind::gone), put_entity(out, prop(i));
        });
    };
    const auto rules = rules_of(make_game());
    SnapshotReceiver receiver(*rules);
    CHECK(read_bulk(receiver, gone(0, 1 << 20)) == Reading::sound);
    check_refused(receiver, gone(1 << 20, (1 << 20) + 1));
}

TEST_CASE("a repair may list 1048575 entities and no more") {
    const tw::Timeline timeline(make_game(), {.window = 1});
    const tw::Snapshot ours = timeline.snapshot(0).value();
    RecordCoder coder(*rules_of(timeline)->schema);
    for (const int entities : {most_entities, most_entities + 1}) {
        tw::Bytes bytes;
        BitWriter out(bytes);
        put_frame(out, 0);
        out.put_bool(true); // The only part differs.
        auto put = [&, previous = tw::Entity()](tw::Entity entity, tw::ByteView record) mutable {
            out.put_bool(true);
            put_entity(out, entity, std::exchange(previous, entity));
            coder.write(out, record, std::nullopt);
        };
        for (int i = 0; i < entities; ++i) put(prop(i), {});
        put(resource_row, coder.record_of(data_of(ours), resource_row));
        out.put_bool(false);

        BitReader in(out.finish(), Floats::finite);
        tw::Snapshot theirs = ours;
        read_repair(in, data_of(ours), 1, coder, data_of(theirs));
        CHECK(in.at_end() == (entities == most_entities));
    }
}

TEST_CASE("a server holds 1 GiB of records and more is misuse") {
    tw::Game game({.tick_rate = fast_tick_rate});
    game.component<Scroll>("Scroll");
    game.setup([](tw::World& world) { world.spawn_as(door, mebibyte()); });
    game.system("write", [](tw::World& world, const tw::Step&) { ++world.modify<Scroll>(door).words[0]; });
    Arena arena({.game = game,
                 .server = {.snapshot_rate = fast_tick_rate, .window = 1},
                 .steps_per_second = fast_tick_rate,
                 .compare = false});
    arena.run_until([&] { return arena.frame() == most_mebibytes - 1; });
    // Any frame copies and compares the value, in a few megabytes.
    const std::uint64_t usual = support::bytes_allocated_in([&] { arena.step(); });
    REQUIRE(arena.frame() == most_mebibytes);
    REQUIRE(usual < 8 << 20);
    CHECK(support::bytes_allocated_in([&] { CHECK_MISUSE(arena.step(), "1 GiB"); }) < usual + (64 << 10));
}

TEST_CASE("a client holds 1 GiB of records however few bytes they came in and takes no memory for more") {
    tw::Game game = make_game({.game = {.tick_rate = fast_tick_rate}});
    game.setup([](tw::World& world) { world.spawn_as(prop(0), mebibyte()); });
    const tw::Timeline server(game, {.window = 1});
    const tw::Snapshot state = server.snapshot(0).value();
    RecordCoder coder(*rules_of(server)->schema);
    const tw::ByteView record = coder.record_of(data_of(state), prop(0));
    const auto whole = [&](BitWriter& out) {
        put_entry_kind(out, EntryKind::whole);
        out.put_signed_varint(0);
        put_entity(out, prop(0));
        coder.write(out, record, std::nullopt);
    };
    const auto unchanged = [&](BitWriter& out) {
        put_entry_kind(out, EntryKind::own_delta);
        out.put_signed_varint(0);
        out.put_varint(1);
        coder.write(out, record, record);
    };

    SnapshotReceiver receiver(*rules_of(server));
    REQUIRE(read_bulk(receiver, bulk_note(0, whole)) == Reading::sound);
    for (tw::Frame frame = 1; frame < most_mebibytes; ++frame)
        REQUIRE(read_bulk(receiver, bulk_note(frame, unchanged)) == Reading::sound);
    check_refused(receiver, bulk_note(most_mebibytes, unchanged));
}
TEST_SUITE_END();

} // namespace large_worlds_test
