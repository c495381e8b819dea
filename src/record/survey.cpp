#include "record/survey.hpp"

#include "record/frame_coding.hpp"
#include "record/notes.hpp"
#include "verify/words.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace timewarp::detail {
namespace {

/// What a cause is counted under. Entities are lumped together, since the cure is in the code that they
/// share.
std::string name_of(const RollbackCause& cause) {
    using Kind = RollbackCause::Kind;
    switch (cause.kind) {
    case Kind::input: return std::string("Input of player ").append(std::to_string(cause.player));
    case Kind::command: return "A command";
    case Kind::existence: return cause.actual ? "An entity that was not foreseen" : "An entity that was gone";
    case Kind::request: return "A requested replay";
    case Kind::value: break;
    }
    const std::vector<FieldDifference> fields = cause.differences();
    return path_of(cause.type_name(), fields.empty() ? "" : fields.front().field);
}

class Surveyor {
public:
    Surveyor(const RecordingData& recording, std::shared_ptr<const Rules> rules)
        : rules_(std::move(rules)), tick_rate_(recording.info.game.tick_rate),
          frame_(recording.info.segments.front().first) {
        survey_.axis.first = survey_.axis.last = seconds_at(frame_);
    }

    void take(const Record& record) {
        switch (record.kind) {
        case RecordKind::frame: ++frame_; break;
        case RecordKind::keyframe: take(keyframe_head(record.payload).value_or(KeyframeHead{})); break;
        case RecordKind::rollback:
            if (const auto note = read_rollback(record.payload, rules_)) take(*note);
            break;
        case RecordKind::traffic:
            if (const auto note = read_traffic(record.payload)) take(*note);
            break;
        case RecordKind::desync:
            if (const auto desync = read_desync(record.payload)) take(*desync);
            break;
        default: break;
        }
        survey_.axis.last = std::max(survey_.axis.last, seconds_at(frame_));
    }

    [[nodiscard]] Survey finish() {
        survey_.axis.last = std::max(survey_.axis.last, survey_.axis.first + 1);
        if (counted_seconds_ > 0) {
            survey_.mean_received /= counted_seconds_;
            survey_.mean_sent /= counted_seconds_;
        }
        for (auto& [name, tally] : causes_) survey_.causes.push_back(std::move(tally));
        std::ranges::sort(survey_.causes, [](const CauseTally& a, const CauseTally& b) {
            return std::tie(b.rollbacks, a.name) < std::tie(a.rollbacks, b.name);
        });
        return std::move(survey_);
    }

private:
    [[nodiscard]] double seconds_at(Frame frame) const noexcept {
        return offset_ + static_cast<double>(frame) / tick_rate_;
    }

    void take(const KeyframeHead& keyframe) {
        const double back = seconds_at(frame_) - seconds_at(keyframe.frame);
        if (back > 1) offset_ += back;
        frame_ = keyframe.frame;
    }

    void take(const RollbackNote& note) {
        const Rollback& rollback = note.rollback;
        const double seconds = seconds_at(rollback.frame);
        survey_.depths.push_back({seconds, static_cast<double>(rollback.replayed_frames)});
        survey_.corrections.push_back({seconds, static_cast<double>(note.error.corrections)});
        if (note.error.measured) survey_.errors.push_back({seconds, *note.error.measured});

        const std::string name = name_of(rollback.cause);
        CauseTally& tally = causes_.try_emplace(name, CauseTally{name}).first->second;
        ++tally.rollbacks;
        tally.replayed_frames += static_cast<std::uint64_t>(rollback.replayed_frames);
        if (rollback.replayed_frames <= tally.deepest) return;
        tally.deepest = rollback.replayed_frames;
        tally.example = to_string(rollback.cause);
    }

    /// Totals that fall are those of a new connection, and only start a new count.
    void take(const TrafficNote& note) {
        const std::optional<TrafficNote> before = std::exchange(traffic_, note);
        if (!before || note.frame <= before->frame || note.sent < before->sent ||
            note.received < before->received)
            return;
        const double seconds = static_cast<double>(note.frame - before->frame) / tick_rate_;
        const auto received = static_cast<double>(note.received - before->received);
        const auto sent = static_cast<double>(note.sent - before->sent);
        survey_.received.push_back({seconds_at(note.frame), received / seconds});
        survey_.sent.push_back({seconds_at(note.frame), sent / seconds});
        survey_.mean_received += received;
        survey_.mean_sent += sent;
        counted_seconds_ += seconds;
    }

    void take(const Desync& desync) {
        if (survey_.axis.marks.size() == max_desync_entries) return;
        survey_.axis.marks.push_back(
            seconds_at(desync.mismatches.empty() ? desync.frame : desync.mismatches.front().frame));
    }

    std::shared_ptr<const Rules> rules_;
    double tick_rate_;
    Frame frame_; ///< The latest that the file has held so far.
    double offset_ = 0;
    std::optional<TrafficNote> traffic_;
    double counted_seconds_ = 0;
    std::map<std::string, CauseTally> causes_;
    Survey survey_;
};

} // namespace

Survey survey_of(const RecordingData& recording, const std::shared_ptr<const Rules>& rules) {
    Surveyor surveyor(recording, rules);
    RecordReader records = recording.records_from(prefix_bytes);
    while (const std::optional<Record> record = records.next()) surveyor.take(*record);
    return surveyor.finish();
}

} // namespace timewarp::detail
