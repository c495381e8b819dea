#include "verify/differences.hpp"
#include "verify/frame_trace.hpp"
#include "verify/likely_cause.hpp"
#include "verify/newcomer.hpp"
#include "world/value_coder.hpp"

#include <timewarp/game/game.hpp>
#include <timewarp/verify/sync_test.hpp>

#include <algorithm>
#include <ostream>

namespace timewarp {
namespace {

constexpr Frame max_check_distance = 1024;
/// How often a frame that differs is run again, to see how the difference behaves.
constexpr int probes = 8;

TimelineOptions timeline_options(const SyncTestOptions& options) {
    if (options.check_distance < 1 || options.check_distance > max_check_distance) {
        detail::fail("SyncTestOptions::check_distance must be from 1 to 1,024. The default is 7.");
    }
    return {.window = options.check_distance,
            .seed = options.seed,
            .config = options.config,
            .ignore_tolerances = true,
            .stop_early = false};
}

/// What another run made of a field in which some run differed from the `first`.
std::string value_in(const detail::FrameTrace& run, const detail::FrameTrace& first,
                     const StateDifference& field) {
    const detail::Differences found =
        differences_between(detail::data_of(run.end()), detail::data_of(first.end()));
    const StateDifference* again = detail::find_place(found.listed, field);
    return again != nullptr ? again->ours : field.theirs;
}

/// Has the players of a made-up match come and go.
class Attendance {
public:
    Attendance(const SyncTestOptions& options, int players)
        : random_(detail::mix(options.seed + 2)), churn_(options.churn),
          leave_chance_(leaves_per_player / static_cast<double>(options.frames)),
          seated_(static_cast<std::size_t>(players)) {}

    /// Gives the timeline the player's leave and join in the next frame, if any. True if the seat is taken
    /// then.
    bool attend(Timeline& timeline, Player player) {
        const Frame frame = timeline.frame() + 1;
        auto seated = seated_[static_cast<std::size_t>(player)];
        if (churn_ && seated && random_.chance(leave_chance_)) {
            std::ignore = timeline.leave(frame, player);
            seated = false;
        }
        if (!seated && (!churn_ || (frame > 1 && random_.chance(join_chance)))) {
            std::ignore = timeline.join(frame, player);
            seated = true;
        }
        return seated;
    }

private:
    static constexpr double leaves_per_player = 3;
    static constexpr double join_chance = 0.25;

    Random random_;
    bool churn_;
    double leave_chance_;
    std::vector<bool> seated_;
};

} // namespace

class SyncTest::Impl final : public TimelineListener {
public:
    Impl(const Game& game, const SyncTestOptions& options)
        : timeline(game, timeline_options(options)), game_(game), running_(timeline),
          first_runs_(static_cast<std::size_t>(options.check_distance), running_) {
        check_setup();
        timeline.listen(*this);
        if (!result.desync) newcomer_.emplace(game, timeline);
    }

    void advance() {
        run(Purpose::first_run, [&] { timeline.advance(); });
        replay_from(std::max(timeline.clock().oldest, timeline.confirmed_frame()), Purpose::check);
        if (result.desync) {
            result.desync->cause = likely_cause(*result.desync);
        } else {
            check_encoding();
        }
    }

    Timeline timeline;
    SyncTestResult result;

private:
    enum class Purpose : std::uint8_t { first_run, check, probe };

    /// No rollback runs `setup` again, but every other machine does.
    void check_setup() {
        running_.set_end(timeline, 0);
        const detail::FrameTrace second = set_up_again();
        if (second.ends_as(running_)) return;

        Desync& desync =
            result.desync.emplace(Desync{.against = Desync::Against::first_run, .system = "setup"});
        detail::add_mismatch(desync, {0, second.checksum(), running_.checksum()});
        desync.compare(second.end(), running_.end());
        if (desync.differences.empty() || desync.cause != LikelyCause::unknown) return;
        std::vector<std::string> values(probes);
        for (std::string& value : values)
            value = value_in(set_up_again(), running_, desync.differences.front());
        desync.cause = detail::cause_from_replays(values);
    }

    void check_encoding() {
        const Frame frame = timeline.frame();
        const detail::FrameTrace& first = first_run(frame);
        if (!newcomer_ || !newcomer_->misled_by_encoding(first)) return;

        Desync& desync = result.desync.emplace(Desync{.against = Desync::Against::first_run, .frame = frame});
        explain(desync, newcomer_->trace(), first, *detail::rules_of(timeline));
        detail::add_mismatch(desync, {frame, newcomer_->trace().checksum(), first.checksum()});
        desync.cause = LikelyCause::omitted_field;
    }

    [[nodiscard]] detail::FrameTrace set_up_again() const {
        const Timeline other(game_, timeline.options());
        detail::FrameTrace trace(timeline);
        trace.set_end(other, 0);
        return trace;
    }

    void run(Purpose purpose, detail::FunctionRef<void()> frames) {
        purpose_ = purpose;
        running_.clear();
        frames();
        purpose_ = Purpose::first_run;
    }

    void replay_from(Frame frame, Purpose purpose) {
        if (timeline.request_rollback(frame) == Status::ok) run(purpose, [&] { timeline.reconcile(); });
    }

    [[nodiscard]] detail::FrameTrace& first_run(Frame frame) {
        return first_runs_[static_cast<std::size_t>(frame) % first_runs_.size()];
    }

    [[nodiscard]] bool follows_systems() const noexcept override { return true; }

    void on_system(const Timeline& /*timeline*/, std::string_view name) override {
        if (purpose_ != Purpose::probe) running_.add_stop(timeline, name);
    }

    void on_simulated(const Timeline& /*timeline*/, bool /*replayed*/) override {
        if (purpose_ == Purpose::probe) return;
        running_.set_end(timeline, timeline.frame());
        if (purpose_ == Purpose::check) {
            compare_with(first_run(timeline.frame()));
        } else {
            std::swap(running_, first_run(timeline.frame()));
        }
        running_.clear();
    }

    /// A fact can change a state without its frame being run.
    void on_corrected(const Timeline& /*timeline*/, const Rollback& rollback) override {
        if (purpose_ != Purpose::first_run) return;
        for (Frame frame = std::max(rollback.first_changed, timeline.clock().oldest + 1);
             frame <= rollback.frame; ++frame) {
            first_run(frame).set_end(timeline, frame);
        }
    }

    void compare_with(const detail::FrameTrace& first) {
        ++result.compared_frames;
        if (running_.ends_as(first)) return;
        if (!result.desync) {
            result.desync = Desync{.against = Desync::Against::first_run, .frame = timeline.clock().newest};
            explain(*result.desync, running_, first, *detail::rules_of(timeline));
        }
        detail::add_mismatch(*result.desync, {timeline.frame(), running_.checksum(), first.checksum()});
    }

    [[nodiscard]] LikelyCause likely_cause(const Desync& desync) {
        if (desync.differences.empty()) return LikelyCause::unknown;
        const Frame frame = desync.compared_frame;
        const LikelyCause by_replays =
            detail::cause_from_replays(values_in_replays(frame, desync.differences.front()));
        const bool steady = by_replays == LikelyCause::outside_state;
        if ((!steady || desync.cause == LikelyCause::unknown) && depends_on_locals(frame))
            return LikelyCause::unsaved_local;
        return desync.cause != LikelyCause::unknown ? desync.cause : by_replays;
    }

    /// Whether runs with new locals all agree, and not with this timeline's. Many a local is harmless
    /// scratch.
    [[nodiscard]] bool depends_on_locals(Frame frame) const {
        const auto unsaved = [](const detail::LocalType& local) { return !local.save; };
        if (std::ranges::none_of(detail::rules_of(timeline)->locals, unsaved)) return false;
        const auto fresh = checksum_with_new_locals(frame);
        for (int probe = 1; probe < probes; ++probe) {
            if (checksum_with_new_locals(frame) != fresh) return false;
        }
        return fresh != timeline.checksum(frame, Coverage::everything());
    }

    [[nodiscard]] std::optional<std::uint64_t> checksum_with_new_locals(Frame frame) const {
        Timeline other(game_, timeline.options());
        const std::optional<Snapshot> before = timeline.snapshot(frame - 1, Coverage::everything());
        if (!before || other.reset(*before, *timeline.inputs(frame - 1)) != Status::ok) return std::nullopt;
        detail::advance_like(other, timeline);
        return other.checksum(frame, Coverage::everything());
    }

    [[nodiscard]] std::vector<std::string> values_in_replays(Frame frame, const StateDifference& field) {
        std::vector<std::string> values;
        for (int probe = 0; probe < probes; ++probe) {
            replay_from(frame - 1, Purpose::probe);
            running_.set_end(timeline, frame);
            values.push_back(value_in(running_, first_run(frame), field));
        }
        return values;
    }

    Game game_;
    Purpose purpose_ = Purpose::first_run;
    detail::FrameTrace running_;
    std::vector<detail::FrameTrace> first_runs_; ///< Of the frames that a check replays, by frame.
    std::optional<detail::Newcomer> newcomer_;   ///< Made once `setup` has passed.
};

SyncTest::SyncTest(const Game& game, const SyncTestOptions& options)
    : impl_(std::make_unique<Impl>(game, options)) {}
SyncTest::SyncTest(SyncTest&&) noexcept = default;
SyncTest& SyncTest::operator=(SyncTest&&) noexcept = default;
SyncTest::~SyncTest() = default;

Timeline& SyncTest::timeline() noexcept {
    return impl_->timeline;
}

const Timeline& SyncTest::timeline() const noexcept {
    return impl_->timeline;
}

bool SyncTest::advance() {
    if (!impl_->result.desync) impl_->advance();
    return !impl_->result.desync;
}

const SyncTestResult& SyncTest::result() const noexcept {
    return impl_->result;
}

std::string to_string(const SyncTestResult& result) {
    if (result.desync) return to_string(*result.desync);
    if (result.compared_frames == 0) return "No frame has been replayed, so nothing was compared.";
    return "All " + std::to_string(result.compared_frames) + " replayed frames matched their first run.";
}

std::ostream& operator<<(std::ostream& out, const SyncTestResult& result) {
    return out << to_string(result);
}

SyncTestResult detail::run_sync_test(const Game& game, const SyncTestOptions& options, const TypeKey& input,
                                     FunctionRef<const void*(Random&, Player)> draw) {
    if (options.frames < 1 || options.hold_frames < 1) {
        fail("SyncTestOptions::frames and hold_frames must be 1 or more. The defaults are 600 and 8.");
    }
    SyncTest test(game, options);
    Timeline& timeline = test.timeline();
    Random random(mix(options.seed + 1)); // Apart from the world's own numbers.
    Attendance attendance(options, game.options().max_players);
    std::vector<Encoded> held(static_cast<std::size_t>(game.options().max_players));
    ValueCoder coder(rules_of(timeline)->input.info, "the input");
    if (rules_of(timeline)->input.info.key != input) {
        fail("the sync test makes inputs of type ", input.name,
             ", which is not the one given to game.input().");
    }

    for (Frame frame = 1; frame <= options.frames; ++frame) {
        for (Player player = 0; player < game.options().max_players; ++player) {
            Encoded& value = held[static_cast<std::size_t>(player)];
            if (frame == 1 || random.below(options.hold_frames) == 0)
                value.assign(coder.encode(draw(random, player)));
            if (!attendance.attend(timeline, player)) continue;
            if (timeline.set_input_encoded(frame, player, value.bytes()) != Status::ok) {
                fail("the sync test was given an input that is not finite. Make only such inputs as a player "
                     "can.");
            }
        }
        if (!test.advance()) break;
    }
    return test.result();
}

} // namespace timewarp
