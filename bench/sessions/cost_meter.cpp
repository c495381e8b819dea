#include "sessions/cost_meter.hpp"

#include "game/call_system.hpp"
#include "harness/trial.hpp"
#include "secure/packet.hpp"

#include <timewarp/state/state_machines.hpp>

#include <algorithm>
#include <array>
#include <cstring>

namespace bench {
namespace {

using tw::detail::store_of;

/// The history of the floor holds this many states.
constexpr tw::Frame floor_window = 32;

template <class Work> double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work> Stretches stretch_of(const Work& work) {
    return {seconds_of(work), 1};
}

/// A clock may tick in steps of half a reading, so a batch of them is timed.
double seconds_of_a_reading() {
    constexpr int batch = 64;
    const auto read_the_rest = [] {
        for (int i = 1; i < batch; ++i) std::ignore = std::chrono::steady_clock::now();
    };
    return seconds_of(read_the_rest) / batch;
}

std::size_t bytes_that_roll_back(const tw::Timeline& timeline) {
    std::size_t bytes = 0;
    for (const tw::detail::StateType& type :
         tw::detail::rules_of(timeline)->schema->up_to(tw::Tracking::unsent)) {
        if (type.info.lifetime->stateless) continue;
        bytes += type.info.size * tw::detail::column_of(timeline, timeline.frame(), type.id).ids.size();
    }
    return bytes;
}

/// Whether it is a pass of the state machines, wherever the game has put it. The game's observers, which a
/// pass calls, count with it.
bool is_the_librarys(const tw::detail::System& system) {
    return system.name.starts_with("timewarp.") ||
           tw::detail::SystemCall(system).function == tw::update_states;
}

void do_nothing(tw::World& /*world*/, const tw::Step& /*step*/) {}

} // namespace

tw::Game CostMeter::marked(tw::Game game) {
    using tw::detail::System;
    // Adding a system gives this game rules of its own, where it shared those of the other sessions.
    game.system("after", [this](tw::World& world, const tw::Step&) { end_frame(world); },
                {.stage = tw::Stage::last});
    std::vector<System>& systems =
        std::const_pointer_cast<tw::detail::Rules>(tw::detail::rules_of(game))->systems;
    std::vector<System> twins;
    for (System& system : std::span(systems).first(systems.size() - 1)) {
        require(system.write != nullptr, "the meter has no marks for a read-only system");
        if (is_the_librarys(system)) {
            system.write = [this, run = system.write](tw::World& world, const tw::Step& step) {
                leave_game();
                run(world, step);
            };
            continue;
        }
        // Going on to the next system is the library's work, but takes less time than a mark. So it is done
        // once more, outside the marks, for an empty twin.
        twins.push_back({"twin of " + system.name, do_nothing, {}, system.options});
        system.write = [this, run = system.write](tw::World& world, const tw::Step& step) {
            enter_game();
            run(world, step);
            if (!store_of(world).activity().unmerged.empty()) leave_game(); // The library merges next.
        };
    }
    systems.insert(systems.begin(),
                   {"before", [this](tw::World& world, const tw::Step&) { begin_frame(world); }});
    systems.insert(systems.end(), twins.begin(), twins.end());
    return game;
}

void CostMeter::begin_frame(tw::World& world) {
    for (const auto type : usually_written_) std::ignore = store_of(world).column(type).write_all();
}

void CostMeter::end_frame(tw::World& world) {
    leave_game();
    if (started_) return;
    ++frames_;
    writes_.resize(store_of(world).columns().size());
    for (const auto& column : store_of(world).columns()) {
        // A column is saved ahead only where the old run wrote it in every frame.
        if (column.open_journal() != nullptr || column.saved_ahead()) ++writes_[column.id()];
    }
}

void CostMeter::start() {
    started_ = true;
    for (std::size_t type = 0; type < writes_.size(); ++type) {
        if (2 * writes_[type] > frames_) usually_written_.push_back(static_cast<tw::detail::TypeId>(type));
    }
}

void CostMeter::as_game(tw::detail::FunctionRef<void()> work) {
    enter_game();
    work();
    leave_game();
}

void CostMeter::enter_game() {
    if (!std::exchange(in_game_, true)) mark_ = Clock::now();
}

void CostMeter::leave_game() {
    if (!std::exchange(in_game_, false)) return;
    game_ += Clock::now() - mark_;
    ++game_stretches_;
}

Cost CostMeter::measure(tw::detail::FunctionRef<void()> update, const tw::Timeline& timeline,
                        const tw::Transport& socket) {
    const tw::TransportStats traffic = socket.stats();
    const tw::TimelineStats frames = timeline.stats();
    game_ = {};
    game_stretches_ = 0;
    const double whole = seconds_of(update);
    const double game = std::chrono::duration<double>(game_).count();
    return {{whole - game, game_stretches_ + 1},
            {game, game_stretches_},
            crypt(traffic, socket.stats()),
            copy(frames, timeline),
            seconds_of_a_reading()};
}

Stretches CostMeter::crypt(const tw::TransportStats& before, const tw::TransportStats& after) {
    using namespace tw::detail;
    static constexpr std::array<std::byte, 22> associated{};
    DatagramBuffer plain{};
    DatagramBuffer sealed{};
    Stretches all;
    for (const auto way : {&tw::TransportStats::sent, &tw::TransportStats::received}) {
        const std::uint64_t count = (after.*way).datagrams - (before.*way).datagrams;
        if (count == 0) continue;
        const std::size_t size = ((after.*way).bytes - (before.*way).bytes) / count - tw::udp_header_bytes;
        const tw::ByteView text = std::span(plain).first(size - std::min(size, usual_packet_overhead));
        const std::span packet = std::span(sealed).first(text.size() + tag_bytes);
        const auto close = [&] { seal(packet, text, associated, 1, key_); };
        const auto open = [&] {
            require(unseal(plain, packet, associated, 1, key_).has_value(), "a seal broke");
        };
        close();
        for (std::uint64_t i = 0; i < count; ++i) {
            all.seconds += way == &tw::TransportStats::sent ? seconds_of(close) : seconds_of(open);
            ++all.readings;
        }
    }
    return all;
}

Stretches CostMeter::copy(const tw::TimelineStats& before, const tw::Timeline& timeline) {
    const tw::TimelineStats& after = timeline.stats();
    const auto run = static_cast<tw::Frame>(after.frames - before.frames + after.resimulated_frames -
                                            before.resimulated_frames);
    if (run == 0) return {};
    const std::size_t size = bytes_that_roll_back(timeline);
    state_.resize(size);
    history_.resize(floor_window * size);
    const auto saved = [&](tw::Frame frame) { return history_.data() + (frame % floor_window) * size; };
    const tw::Frame from = std::max<tw::Frame>(0, timeline.frame() - run);
    return stretch_of([&] {
        if (after.rollbacks > before.rollbacks) std::memcpy(state_.data(), saved(from), size);
        for (tw::Frame frame = from + 1; frame <= from + run; ++frame)
            std::memcpy(saved(frame), state_.data(), size);
    });
}

} // namespace bench
