#include "sessions/cost_meter.hpp"

#include "harness/trial.hpp"
#include "secure/packet.hpp"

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

/// What one reading of the clock takes at least. Each timed stretch holds one, and so does each gap between
/// two.
double clock_seconds() {
    static const double reading = [] {
        double least = 1;
        for (int i = 0; i < 1000; ++i) least = std::min(least, seconds_of([] {}));
        return least;
    }();
    return reading;
}

template <class Work> double floor_seconds_of(const Work& work) {
    return std::max(0.0, seconds_of(work) - clock_seconds());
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

} // namespace

tw::Game CostMeter::marked(tw::Game game) {
    const auto before = [this](tw::World& world, const tw::Step&) {
        for (const auto type : usually_written_) std::ignore = store_of(world).column(type).write_all();
        mark_ = Clock::now();
    };
    const auto after = [this](tw::World& world, const tw::Step&) {
        end_game_time();
        if (started_) return;
        ++frames_;
        writes_.resize(store_of(world).columns().size());
        for (const auto& column : store_of(world).columns()) {
            // A column is saved ahead only where the old run wrote it in every frame.
            if (column.open_journal() != nullptr || column.saved_ahead()) ++writes_[column.id()];
        }
    };
    game.system("before the systems", before, {.stage = tw::Stage::first});
    game.system("after the systems", after, {.stage = tw::Stage::last});
    // A stage runs its systems in the order of adding, and the game has some of its own in the first.
    auto& systems = std::const_pointer_cast<tw::detail::Rules>(tw::detail::rules_of(game))->systems;
    const auto mark = std::ranges::find(systems, "before the systems", &tw::detail::System::name);
    std::rotate(systems.begin(), mark, mark + 1);
    return game;
}

void CostMeter::start() {
    started_ = true;
    for (std::size_t type = 0; type < writes_.size(); ++type) {
        if (2 * writes_[type] > frames_) usually_written_.push_back(static_cast<tw::detail::TypeId>(type));
    }
}

void CostMeter::as_game(tw::detail::FunctionRef<void()> work) {
    mark_ = Clock::now();
    work();
    end_game_time();
}

void CostMeter::end_game_time() {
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
    const double marks = game_stretches_ * clock_seconds();
    return {whole - game - marks - clock_seconds(), game - marks, crypt(traffic, socket.stats()),
            copy(frames, timeline)};
}

double CostMeter::crypt(const tw::TransportStats& before, const tw::TransportStats& after) {
    using namespace tw::detail;
    static constexpr std::array<std::byte, 22> associated{};
    DatagramBuffer plain{};
    DatagramBuffer sealed{};
    double seconds = 0;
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
            seconds += way == &tw::TransportStats::sent ? floor_seconds_of(close) : floor_seconds_of(open);
        }
    }
    return seconds;
}

double CostMeter::copy(const tw::TimelineStats& before, const tw::Timeline& timeline) {
    const tw::TimelineStats& after = timeline.stats();
    const auto run = static_cast<tw::Frame>(after.frames - before.frames + after.resimulated_frames -
                                            before.resimulated_frames);
    if (run == 0) return 0;
    const std::size_t size = bytes_that_roll_back(timeline);
    state_.resize(size);
    history_.resize(floor_window * size);
    const auto saved = [&](tw::Frame frame) { return history_.data() + (frame % floor_window) * size; };
    const tw::Frame from = std::max<tw::Frame>(0, timeline.frame() - run);
    return floor_seconds_of([&] {
        if (after.rollbacks > before.rollbacks) std::memcpy(state_.data(), saved(from), size);
        for (tw::Frame frame = from + 1; frame <= from + run; ++frame)
            std::memcpy(saved(frame), state_.data(), size);
    });
}

} // namespace bench
