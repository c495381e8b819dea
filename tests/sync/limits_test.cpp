#include "support/check.hpp"
#include "support/limits.hpp"
#include "sync/frame_receiver.hpp"
#include "sync/handshake.hpp"
#include "sync/input_sampler.hpp"
#include "sync/lean/edit_relay.hpp"
#include "sync/lean/repair.hpp"
#include "sync/link.hpp"
#include "sync/snapshot_receiver.hpp"
#include "sync/stamp.hpp"
#include "sync/yard.hpp"
#include "world/entity_coding.hpp"

#include <timewarp/codec/encode.hpp>

#include <cstdlib>
#include <memory>

namespace limits_test {

using namespace yard;
using namespace timewarp::detail;
using support::check_limit;
using support::written;

namespace {

constexpr tw::Frame history = history_frames(60);

std::shared_ptr<const Rules> chatty_rules() {
    tw::Game game;
    game.input<Chat>();
    game.config<Chat>("Config");
    return rules_of(game);
}

/// A run of one player's game, up to its happenings.
void start_run(BitWriter& out, tw::Frame frames, tw::Frame relayed) {
    out.put_varint(frames);
    out.put_varint(static_cast<std::uint64_t>(Before::abandoned));
    out.put_bool(false);
    out.put_varint(relayed);
    out.put_bool(false);
}

/// The rest of a run whose first frame has the game's command and effect so many times.
void put_happenings(BitWriter& out, std::int64_t commands, std::int64_t effects) {
    out.put_bool(true);
    out.put_varint(0);
    out.put_varint(commands);
    for (std::int64_t i = 0; i < commands; ++i) out.put(0, 2);
    out.put_varint(effects);
    for (std::int64_t i = 0; i < effects; ++i) out.put(0, 1 + 7 + 32);
}

struct LaneLimits {
    std::size_t message;
    std::size_t queued;
    std::size_t held;
};

/// Whether a piece of a stream that ends so far from its start is taken. If not, no memory may be either.
template <class Channel> bool takes_piece(Channel& channel, std::size_t end, tw::ByteView bytes) {
    const tw::Bytes packet = written(
        [&](BitWriter& out, auto) {
            out.put_bool(true);
            out.put(end - bytes.size(), piece_offset_bits);
            out.put(bytes.size() - 1, piece_size_bits);
            out.put_bytes(bytes);
            out.put_bool(false);
        },
        0);
    BitReader in(packet);
    bool taken = false;
    const std::uint64_t allocated = support::bytes_allocated_in([&] { taken = channel.read(in); });
    if (!taken) CHECK(allocated == 0);
    return taken;
}

template <class Channel> void check_lane(Channel Link::* lane, const LaneLimits& limits) {
    const tw::Bytes zeros(limits.message + 1);
    const auto message = [&](std::size_t size) { return tw::ByteView(zeros).first(size); };
    Link link;
    Channel& channel = link.*lane;
    tw::Status status{};
    CHECK(support::allocations_in([&] { status = channel.send(zeros); }) == 0);
    CHECK(status == tw::Status::too_large);
    REQUIRE_OK(channel.send(message(limits.message)));
    const std::size_t prefix = channel.queued_bytes() - limits.message;
    while (limits.queued - channel.queued_bytes() > limits.message)
        REQUIRE_OK(channel.send(message(limits.message)));
    while (channel.queued_bytes() < limits.queued) {
        const std::size_t left = limits.queued - channel.queued_bytes();
        REQUIRE_OK(channel.send(message(left - std::min(left, prefix))));
    }
    CHECK(support::allocations_in([&] { status = channel.send({}); }) == 0);
    CHECK(status == tw::Status::full);

    CHECK_FALSE(takes_piece(channel, limits.held + 1, message(1)));
    CHECK(takes_piece(channel, limits.held, message(1)));

    for (const std::size_t size : {limits.message, limits.message + 1}) {
        tw::Bytes announced;
        for (std::size_t rest = size; rest > 0; rest >>= 7)
            announced.push_back(static_cast<std::byte>((rest & 0x7f) | (rest > 0x7f ? 0x80 : 0)));
        Link receiver;
        REQUIRE(takes_piece(receiver.*lane, announced.size(), announced));
        CHECK(support::allocations_in([&] { std::ignore = (receiver.*lane).receive(); }) == 0);
        CHECK((receiver.*lane).broken() == (size > limits.message));
    }
}

} // namespace

TEST_CASE("each lane of a link takes its longest message and its fullest queue and not a byte more") {
    check_lane(&Link::prompt, {.message = 16 << 10, .queued = 256 << 10, .held = 32 << 10});
    check_lane(&Link::bulk, {.message = 16 << 20, .queued = 32 << 20, .held = 512 << 10});
}

TEST_CASE("a farewell is cut to 512 bytes of text and 8192 traits") {
    for (const std::size_t over : {0, 1}) {
        const Farewell sent{0, std::string(512 + over, 'x'), std::vector<Trait>(8192 + over)};
        const tw::Bytes bytes = written([&](BitWriter& out, auto) { sent.write(out); }, 0);
        BitReader in(bytes);
        const Farewell received = Farewell::read(in);
        CHECK(in.at_end());
        CHECK(received.text == std::string(512, 'x'));
        CHECK(received.traits.size() == 8192);
    }
}

TEST_CASE("a frame's edits travel up to 256 KiB and beyond that are held back with a warning") {
    const tw::Game game = make_game();
    int warnings = 0;
    const tw::Log log{[&](tw::LogLevel, std::string_view) { ++warnings; }, tw::LogLevel::warning};
    const auto tap = std::make_shared<EditTap>(*rules_of(game), log);
    tw::Timeline timeline(interposed(game, tap));
    const auto bytes_for = [&](std::size_t words) {
        timeline.edit().spawn(Scroll{noise(words, 1)});
        tap->prepare(timeline);
        timeline.advance();
        return tap->take().size();
    };
    CHECK(bytes_for((64 << 10) - 8) >= (256 << 10) - 32);
    CHECK(warnings == 0);
    CHECK(bytes_for(64 << 10) == 0);
    CHECK(warnings == 1);
}

TEST_CASE("edits and notes far over their limits take no memory for the excess") {
    constexpr std::size_t scroll_bytes = 8 << 20;
    const Scroll scroll{noise(scroll_bytes / 4, 1)};

    tw::Game game;
    game.component<Scroll>("Scroll");
    const tw::Log log;
    const auto tap = std::make_shared<EditTap>(*rules_of(game), log);
    const auto bytes_to_advance = [&](const tw::Game& played) {
        tw::Timeline timeline(played);
        timeline.edit().spawn(scroll);
        tap->prepare(timeline);
        return support::bytes_allocated_in([&] { timeline.advance(); });
    };
    CHECK(bytes_to_advance(interposed(game, tap)) < bytes_to_advance(game) + scroll_bytes / 4);
    CHECK(tap->take().empty());

    Link link({.limits = {.max_message = 64 << 10}});
    for (const Lane lane : {Lane::prompt, Lane::bulk}) {
        const auto body = [&](BitWriter& out) { out.put_bytes(std::as_bytes(std::span(scroll.words))); };
        tw::Status status{};
        CHECK(support::bytes_allocated_in([&] { status = link.send(lane, Note::message, body); }) <
              256 << 10);
        CHECK(status == tw::Status::too_large);
    }
}

TEST_CASE("an input far over its limit is refused with no memory taken for the excess") {
    const auto rules = chatty_rules();
    InputSampler sampler(*rules);
    const Chat speech{std::string(1 << 20, 'x')};
    sampler.sample(&speech);
    tw::EncodedInput input;
    CHECK(support::bytes_allocated_in([&] { CHECK_MISUSE(sampler.take(input), "256 bytes"); }) < 4096);
}

TEST_CASE("each field of a handshake is read at its limit and refused just over it") {
    const auto hello = [](BitReader& in) { std::ignore = Hello::read(in); };
    check_limit(
        "players", 8, [](BitWriter& out, auto n) { Hello{.players = static_cast<int>(n)}.write(out); },
        hello);
    check_limit(
        "join data", 512, [](BitWriter& out, auto n) { Hello{.join_data = chat_of(n)}.write(out); }, hello);

    const auto rules = chatty_rules();
    check_limit(
        "configuration", 64 << 10, [](BitWriter& out, auto n) { Welcome{.config = chat_of(n)}.write(out); },
        [&](BitReader& in) { std::ignore = Welcome::read(in, *rules); });

    const auto farewell = [](BitReader& in) { std::ignore = Farewell::read(in); };
    const auto put_farewell = [](BitWriter& out, std::int64_t text, std::int64_t traits) {
        out.put(0, 8);
        put_blob(out, tw::Bytes(static_cast<std::size_t>(text)));
        out.put_varint(traits);
        for (std::int64_t i = 0; i < traits; ++i) out.put(0, 2);
    };
    check_limit("text", 512, [&](BitWriter& out, auto n) { put_farewell(out, n, 0); }, farewell);
    check_limit("traits", 8192, [&](BitWriter& out, auto n) { put_farewell(out, 0, n); }, farewell);

    check_limit(
        "frame", (tw::Frame{1} << 48) - 1, [](BitWriter& out, auto n) { put_frame(out, n); },
        [](BitReader& in) { std::ignore = get_frame(in); });

    const auto terms = [](BitReader& in) { std::ignore = read_terms(in, {}); };
    check_limit(
        "tick rate", 10'000,
        [](BitWriter& out, auto n) { write_terms(out, {.tick_rate = static_cast<int>(n)}); }, terms);
    check_limit(
        "seats", 1024, [](BitWriter& out, auto n) { write_terms(out, {.max_players = static_cast<int>(n)}); },
        terms);
}

TEST_CASE("a client's inputs are read at their limits and refused just over them") {
    constexpr tw::Frame present = 1000;
    const auto rules = chatty_rules();
    InputCoder coder(*rules);
    const auto put_inputs = [&](BitWriter& out, tw::Frame last, tw::Frame count,
                                const tw::PlayerInput& input) {
        put_short_frame(out, last);
        out.put_varint(count - 1);
        out.put_varint(1);
        coder.write(out, coder.idle(), count,
                    [same = &input](tw::Frame) -> const tw::PlayerInput& { return *same; });
    };
    int taken = 0;
    const auto read = [&](BitReader& in) {
        read_input_run(in, coder, 1, present, 60,
                       [&](tw::Frame, std::size_t, const tw::PlayerInput&) { ++taken; });
    };
    check_limit(
        "frames", history, [&](BitWriter& out, auto n) { put_inputs(out, present, n, coder.idle()); }, read);
    check_limit(
        "lead", history, [&](BitWriter& out, auto n) { put_inputs(out, present + n, 1, coder.idle()); },
        read);
    check_limit(
        "join data", 512,
        [&](BitWriter& out, auto n) {
            const tw::PlayerInput joining{
                .value = coder.idle().value, .joined = true, .join_data = chat_of(n)};
            coder.write(out, coder.idle(), 1, [&](tw::Frame) -> const tw::PlayerInput& { return joining; });
        },
        [&](BitReader& in) { coder.read(in, coder.idle(), 1, [](tw::Frame, const tw::PlayerInput&) {}); });

    // An input's size is known only once it has been decoded, for which a packet's size is the bound.
    for (const std::int64_t bytes : {257, 256}) {
        const tw::Bytes packet =
            written([&](BitWriter& out, auto n) { put_inputs(out, present, 1, {chat_of(n)}); }, bytes);
        BitReader in(packet);
        taken = 0;
        CHECK(support::bytes_allocated_in([&] { read(in); }) < 1200);
        CHECK(in.at_end() == (bytes == 256));
        CHECK(taken == (bytes == 256 ? 1 : 0));
    }
}

TEST_CASE("a server's runs are read at their limits and refused just over them") {
    const auto rules = rules_of(make_game({.game = {.max_players = 1}}));
    tw::Frame last = 0;
    FrameReceiver receiver(*rules);
    const auto read = [&](BitReader& in) { std::ignore = receiver.read(in, last += 1000, {}); };
    const auto check_run = [&](const char* name, std::int64_t limit, const auto& write) {
        check_limit(name, limit, [&](BitWriter& out, auto n) { write(out, n), out.put_bool(false); }, read);
    };
    check_run("frames", history, [](BitWriter& out, auto n) { start_run(out, n, 0); });
    check_run("relayed", 63, [](BitWriter& out, auto n) { start_run(out, 1, n); });
    check_run("commands", 256,
              [](BitWriter& out, auto n) { start_run(out, 1, 0), put_happenings(out, n, 0); });
    check_run("effects", 1024,
              [](BitWriter& out, auto n) { start_run(out, 1, 0), put_happenings(out, 0, n); });

    HappeningCoder lean(*rules, true);
    const auto put_edits = [](BitWriter& out, auto n) {
        put_happenings(out, 0, 0);
        put_blob(out, tw::Bytes(static_cast<std::size_t>(n)));
        out.put_bool(false);
    };
    check_limit("edits", 256 << 10, put_edits, [&](BitReader& in) {
        lean.read(in, 1, [](tw::Frame) -> ConfirmedFrame* { return nullptr; });
    });
}

TEST_CASE("a server's snapshots are read at their limits and refused just over them") {
    const auto rules = rules_of(make_game());
    SnapshotReceiver receiver(*rules);
    const auto read = [&](BitReader& in) { std::ignore = receiver.read_part(in, 1000, 0, {}); };
    const auto put_part = [](BitWriter& out, tw::Frame age, std::optional<std::int64_t> handle) {
        out.put_varint(age);
        if (handle) {
            put_entry_kind(out, EntryKind::whole);
            out.put_signed_varint(*handle);
            put_entity(out, door);
            out.put_bool(false);
        }
        put_entry_kind(out, EntryKind::end);
        out.put_bool(true);
    };
    check_limit("baseline", history, [&](BitWriter& out, auto n) { put_part(out, n, {}); }, read);
    check_limit("handles", 1 << 20, [&](BitWriter& out, auto n) { put_part(out, 0, n - 1); }, read);
    CHECK_FALSE(receiver.stale(1000 - history / 2));
    CHECK(receiver.stale(999 - history / 2));

    check_limit(
        "parts", 64,
        [](BitWriter& out, auto n) { Stamper().write(out, 0, 1, static_cast<std::size_t>(n - 1), 0); },
        [](BitReader& in) { std::ignore = Stamp::read(in, 0); });
}

TEST_CASE("a request for a repair may have 2048 parts and no more") {
    RepairRequest request{.hashes = {0}};
    check_limit(
        "parts", 11,
        [](BitWriter& out, auto n) {
            RepairRequest{.hashes = std::vector<std::uint32_t>(1U << n)}.write(out);
        },
        [&](BitReader& in) { request.read(in); });
}

TEST_CASE("a client that waits for a repair keeps 20 histories of frames and no more") {
    const auto rules = rules_of(make_game({.game = {.max_players = 1}}));
    FrameReceiver receiver(*rules, true);
    receiver.keep_from(1);
    const tw::Bytes run = written(
        [](BitWriter& out, auto) {
            out.put_varint(1);
            out.put_varint(static_cast<std::uint64_t>(Before::under_way));
            out.put(0, 4);
        },
        0);
    for (tw::Frame frame = 1; frame <= 20 * history + 1; ++frame) {
        if (frame == 20 * history + 1) CHECK(receiver.find(1) != nullptr);
        BitReader in(run);
        REQUIRE(receiver.read(in, frame, {}) == Reading::sound);
    }
    CHECK(receiver.given_up(1));
}

TEST_CASE("a record that is too large for what either end may hold takes no memory") {
    // A record counts twice, for the block that it may need.
    constexpr std::size_t size = (512 << 20) + 1;
    const std::unique_ptr<void, void (*)(void*)> zeros(std::calloc(size, 1), std::free);
    const tw::ByteView record(static_cast<const std::byte*>(zeros.get()), size);
    EntityVersions versions;
    std::optional<Handle> added;
    CHECK(support::allocations_in([&] { added = versions.add(door, 0, record); }) == 0);
    CHECK_FALSE(added);
}

} // namespace limits_test
