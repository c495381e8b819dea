#include "session/arena.hpp"
#include "support/allocations.hpp"
#include "sync/handshake.hpp"
#include "sync/link.hpp"

#include <timewarp/present/presenter.hpp>

#include <algorithm>
#include <bit>
#include <limits>

/// What becomes of a match when one machine in it is faulty.
namespace faults_test {

using namespace yard;
using namespace timewarp::detail;
using tw::EndReason;

namespace {

constexpr std::array modes{tw::Replication::state, tw::Replication::lean};

ArenaOptions in_mode(tw::Replication mode, tw::Game game = make_game()) {
    ArenaOptions options{.game = std::move(game)};
    options.server.replication = mode;
    return options;
}

/// The start of a packet that its receiver takes for the newest, and that acknowledges nothing.
void put_header(BitWriter& out, Sequence sequence) {
    put_version(out, false);
    out.put(sequence, 15);
    out.put(63, 6);
}

/// Sends a client's reliable stream all at once, as no client would: the packets have nothing else.
void send_stream(Guest& guest, tw::ByteView stream) {
    constexpr std::size_t piece = 1000;
    for (std::size_t offset = 0; offset < stream.size(); offset += piece) {
        const tw::ByteView bytes = stream.subspan(offset, std::min(piece, stream.size() - offset));
        tw::Bytes packet;
        BitWriter out(packet);
        put_header(out, static_cast<Sequence>(1000 + offset / piece));
        out.put(0b10, 2);
        out.put(offset, piece_offset_bits);
        out.put(bytes.size() - 1, piece_size_bits);
        out.put_bytes(bytes);
        out.put_bool(false);
        REQUIRE_OK(guest.host->send(tw::the_server, out.finish()));
    }
}

/// A stream with one line of chat, whose encoding takes so many bytes, some number of times.
tw::Bytes chatter(std::size_t bytes, int times) {
    tw::Bytes note;
    BitWriter body(note);
    put_note(body, Note::message);
    body.put_varint(0);
    put_blob(body, chat_of(bytes).bytes());
    body.finish();

    tw::Bytes stream;
    BitWriter out(stream);
    for (int i = 0; i < times; ++i) {
        if (note.size() >= 0x80) out.put(note.size() | 0x80, 8);
        out.put(note.size() >= 0x80 ? note.size() >> 7 : note.size(), 8);
        out.put_bytes(note);
    }
    out.finish();
    return stream;
}

/// Has one of two clients do something, and gives the words with which the next update dropped it, if it did.
std::string verdict_on(tw::Replication mode, const std::function<void(Guest&)>& act, std::size_t lines = 0) {
    Arena arena(in_mode(mode));
    Guest& bystander = arena.join({.pad = restless});
    Guest& culprit = arena.join({.pad = restless});
    arena.run(200ms);
    arena.events.clear();
    act(culprit);
    arena.step();
    CHECK(arena.chat.size() == lines);
    if (arena.events.empty()) return "";

    const tw::ServerEvent event = arena.events.front();
    CHECK(event.kind == tw::ServerEvent::Kind::left);
    CHECK(event.client == culprit.id);
    CHECK(event.reason == EndReason::limit_broken);
    arena.run(3100ms); // It cannot read its farewell, which acknowledges packets that it never sent.
    CHECK(culprit->state() == tw::ClientState::ended);
    CHECK_FALSE(arena.world().alive(runner(1)));
    CHECK(bystander->stats().late_inputs == 0);
    bystander.check_agrees(50);
    return event.text;
}

/// Replaces the first run of bits that spells one float with another, wherever it lies.
bool replace_float(tw::Bytes& packet, float wanted, float planted) {
    for (std::size_t at = 0; at + 32 <= 8 * packet.size(); ++at) {
        std::uint32_t word = 0;
        for (std::size_t i = 0; i < 32; ++i)
            word |= (std::to_integer<std::uint32_t>(packet[(at + i) / 8] >> (at + i) % 8) & 1) << i;
        if (word != std::bit_cast<std::uint32_t>(wanted)) continue;
        word ^= std::bit_cast<std::uint32_t>(planted);
        for (std::size_t i = 0; i < 32; ++i)
            packet[(at + i) / 8] ^= static_cast<std::byte>(word >> i & 1) << (at + i) % 8;
        return true;
    }
    return false;
}

} // namespace

TEST_CASE("a client just over a limit is dropped at once with the reason and the others lose nothing") {
    const auto says = [&](std::size_t bytes, int times, std::size_t heard) {
        return verdict_on(
            tw::Replication::state, [&](Guest& guest) { send_stream(guest, chatter(bytes, times)); }, heard);
    };
    CHECK(says(16'000, 1, 1).empty());
    CHECK(says(16'001, 1, 0) == "the client sent a message that is too large, or not the game's");
    CHECK(says(1, 20'000, 20'000).empty());
    CHECK(says(1, 20'001, 20'000) == "the client sent more than 20,000 messages at once");

    for (const tw::Replication mode : modes) {
        const auto leads_by = [&](tw::Frame frames) {
            return verdict_on(mode, [&](Guest& guest) {
                tw::Bytes packet;
                BitWriter out(packet);
                put_header(out, 1000);
                out.put(0b001, mode == tw::Replication::lean ? 3 : 2); // Inputs, of match 0.
                put_short_frame(out, guest->timeline().confirmed_frame() + frames);
                out.put_varint(0);
                out.put_varint(1);
                out.put(0, 2);
                REQUIRE_OK(guest.host->send(tw::the_server, out.finish()));
            });
        };
        CHECK(leads_by(120).empty());
        CHECK(leads_by(122) == "the client sent inputs that break a limit, or are not the game's");
    }
}

TEST_CASE("a sender keeps to the limits of messages and inputs and effects itself") {
    Arena arena;
    Guest& guest = arena.join();
    CHECK(guest->send(Chat{std::string(15'996, 'x')}) == tw::Status::ok);
    CHECK(guest->send(Chat{std::string(15'997, 'x')}) == tw::Status::too_large);
    const Chat huge{std::string(1 << 20, 'x')};
    CHECK(support::bytes_allocated_in([&] { std::ignore = guest->send(huge); }) == 0);

    const auto play = [](int players, std::size_t input_bytes) {
        tw::Game game({.max_players = 4});
        game.input<Chat>();
        game.effect<Horn>("Horn", {.replicated = true});
        const auto sound = [](tw::World&, const tw::Step& step) {
            for (int key = 0; key < 1025 && step.frame() == 40; ++key) step.emit(key, Horn{});
        };
        game.system("sound", sound, {.authority_only = true});
        Arena loud({.game = game});
        Guest& talker = loud.join({.client = {.player_count = players}});
        for (const tw::Player player : talker->players())
            talker->set_input(player, Chat{std::string(input_bytes - 2, 'x')});
        tw::Presenter presenter;
        int heard = 0;
        talker.after_update = [&] {
            presenter.update(*talker.client, loud.now());
            presenter.each_effect<Horn>(
                [&](const auto& horn) { heard += horn.phase == tw::EffectPhase::started ? 1 : 0; });
        };
        loud.run(2s);
        CHECK(loud.server->timeline().inputs(loud.frame())->players[0].value.bytes().size() == input_bytes);
        return heard;
    };
    CHECK(play(3, 256) == 1024);
    CHECK_MISUSE(play(4, 256), "do not fit a packet");
    CHECK_MISUSE(play(1, 257), "256 bytes");
}

TEST_CASE("a client leaves a server that sends a number which is not finite and its world never has it") {
    using Floating = std::numeric_limits<float>;
    constexpr float marker = -1.2345e33F;
    for (const tw::Replication mode : modes) {
        for (const float planted : {Floating::max(), Floating::infinity(), Floating::quiet_NaN()}) {
            CAPTURE(planted);
            Arena arena(in_mode(mode));
            Guest& guest = arena.join();
            arena.host.tap = [&](tw::ClientId, tw::Bytes& packet) {
                return replace_float(packet, marker, planted), true;
            };
            const tw::Entity gate = arena.server->timeline().edit().spawn(Door{.creak = marker});
            arena.run_until(
                [&] { return guest.world().alive(gate) || guest->state() != tw::ClientState::playing; },
                50ms);

            if (planted == Floating::max()) {
                CHECK(guest.world().get<Door>(gate).creak == planted);
            } else {
                CHECK_FALSE(guest.world().alive(gate));
                CHECK(guest.events.back().reason == EndReason::limit_broken);
            }
        }
    }
}

TEST_CASE("a connection has 10 seconds to say hello and 3 to acknowledge its farewell") {
    Arena arena;
    const auto connections = [&] { return arena.host.stats().connections; };
    Guest& mute = arena.add();
    mute.host->tap = [](tw::ClientId, tw::Bytes&) { return false; };
    arena.run_until([&] { return connections() == 1; });
    arena.run(9950ms);
    CHECK(connections() == 1);
    arena.run(100ms);
    CHECK(connections() == 0);

    Guest& deaf = arena.join();
    deaf.next_update = tw::Time(1h);
    REQUIRE_OK(arena.server->kick(deaf.id));
    arena.run(2950ms);
    CHECK(connections() == 1);
    arena.run(100ms);
    CHECK(connections() == 0);
}

TEST_CASE("sessions work in payloads of 640 bytes and refuse a host with less") {
    ArenaOptions options{.config = Config{.movers = 40, .rocks = 40}};
    Arena arena(options);
    arena.host.narrowed_to = 640;
    std::size_t largest = 0;
    arena.host.tap = [&](tw::ClientId, tw::Bytes& packet) {
        return largest = std::max(largest, packet.size()), true;
    };
    Guest& guest = arena.join({.pad = restless});
    arena.run(1s);
    guest.check_agrees();
    CHECK(largest == 640);
    const auto dialled = arena.dial(9, arena.network.add_endpoint());
    dialled->narrowed_to = 640;
    CHECK_NOTHROW(tw::Client(make_game(), *dialled));

    arena.host.narrowed_to = dialled->narrowed_to = 639;
    CHECK_MISUSE(tw::Server(make_game(), arena.host), "at least 640");
    CHECK_MISUSE(tw::Client(make_game(), *dialled), "at least 640");
}

} // namespace faults_test
