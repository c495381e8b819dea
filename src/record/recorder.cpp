#include "record/frame_writer.hpp"
#include "record/header.hpp"
#include "record/notes.hpp"
#include "record/write_file.hpp"

#include <timewarp/record/recorder.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace timewarp {
namespace {

using detail::BitWriter;
using detail::RecordKind;

constexpr int traffic_notes_per_second = 4;

/// Keeps bytes, and returns why it could not, or nothing.
using Output = std::function<std::string(ByteView)>;

} // namespace

class Recorder::Impl final : public detail::FrameFollower {
public:
    Impl(Output output, RecorderOptions options) : output_(std::move(output)), options_(std::move(options)) {}
    ~Impl() override { finish(); }

    static void check(const RecorderOptions& options) {
        if (options.checksum_interval >= 1 && options.keyframe_interval >= Duration::zero()) return;
        detail::fail(
            "RecorderOptions::checksum_interval must be 1 or more, and keyframe_interval not negative.");
    }

    void follow(const Timeline& timeline) {
        if (!output_ || followed() == &timeline) return;
        if (!header_) {
            header_ = detail::header_of(timeline, options_.title);
            pending_ = file_start(detail::FileKind::recording, *header_);
        } else if (header_->role != timeline.options().role ||
                   !objection(*header_, *detail::rules_of(timeline)).empty()) {
            detail::fail(
                "one recording holds one game in one role. Make another Recorder for this timeline.");
        }
        add_prediction();
        corrections_ = timeline.stats().corrections;
        next_traffic_note_ = 0;
        begin(timeline, options_.keyframe_interval, options_.checksum_interval);
    }

    void note_traffic(std::uint64_t sent, std::uint64_t received) {
        const Timeline* timeline = followed();
        if (timeline == nullptr) return;
        const Frame period = std::max(1, timeline->clock().tick_rate / traffic_notes_per_second);
        if (timeline->frame() < next_traffic_note_ && timeline->frame() >= next_traffic_note_ - period)
            return;
        next_traffic_note_ = timeline->frame() + period;
        add(RecordKind::traffic,
            [&](BitWriter& out) { detail::put_traffic(out, {timeline->frame(), sent, received}); });
    }

    void note_desync(const Desync& desync) {
        if (!header_) return;
        add(RecordKind::desync, [&](BitWriter& out) { detail::put_desync(out, desync); });
        flush();
    }

    void finish() {
        if (header_) {
            add_prediction();
            add(RecordKind::end, [](BitWriter&) {});
            flush();
        }
        stop_listening();
        output_ = nullptr;
    }

    std::string error;
    std::uint64_t bytes_written = 0;

private:
    void on_corrected(const Timeline& timeline, const Rollback& rollback) override {
        FrameFollower::on_corrected(timeline, rollback);
        const std::uint64_t total = timeline.stats().corrections;
        detail::PredictionError wrong{.corrections = total - std::exchange(corrections_, total)};
        if (options_.prediction_error) {
            const double measured = std::abs(options_.prediction_error(timeline));
            if (measured <= std::numeric_limits<float>::max()) wrong.measured = static_cast<float>(measured);
        }
        add(RecordKind::rollback, [&](BitWriter& out) { put_rollback(out, rollback, wrong); });
    }

    void on_reset(const Timeline& timeline) override {
        FrameFollower::on_reset(timeline);
        corrections_ = timeline.stats().corrections;
    }

    void add_prediction() {
        write_prediction([&](const detail::Written& written) { take(written); });
    }

    void add(RecordKind kind, detail::FunctionRef<void(BitWriter&)> fill) {
        if (output_) add(records_.make(kind, fill));
    }

    void take(const detail::Written& written) override { add(written.record); }

    void add(ByteView record) {
        if (!output_) return;
        if (!record.empty() && bytes_written + pending_.size() + record.size() <= options_.max_bytes) {
            detail::append(pending_, record);
            return;
        }
        flush();
        give_up(record.empty()
                    ? "a frame is over the format's limits of 256 MiB and 1,048,576 edits"
                    : "it has reached its limit of " + std::to_string(options_.max_bytes) + " bytes");
    }

    void flush() override {
        if (!output_ || pending_.empty()) return;
        const std::string failure = output_(pending_);
        if (!failure.empty()) return give_up(failure);
        bytes_written += pending_.size();
        pending_.clear();
    }

    void give_up(const std::string& reason) {
        if (!output_) return;
        output_ = nullptr;
        stop_listening();
        error = "the recording has stopped: " + reason;
        options_.log.write(LogLevel::error, {error});
    }

    Output output_; ///< Empty once the recording is over.
    RecorderOptions options_;
    std::optional<detail::Header> header_;
    detail::RecordMaker records_;
    Bytes pending_;
    std::uint64_t corrections_ = 0;
    Frame next_traffic_note_ = 0;
};

Result<Recorder> Recorder::create(const std::string& path, RecorderOptions options) {
    Impl::check(options);
    const Result<detail::OutputFile> created = detail::OutputFile::create(path, path);
    if (!created) return Failure{created.error()};
    Output output = [file = *created](ByteView bytes) mutable { return file.write(bytes); };
    return Recorder(std::make_unique<Impl>(std::move(output), std::move(options)));
}

Recorder::Recorder(Sink sink, RecorderOptions options) {
    Impl::check(options);
    if (!sink)
        detail::fail("a Recorder needs a sink for its bytes. For a file, call Recorder::create(path).");
    Output output = [sink = std::move(sink)](ByteView bytes) {
        return sink(bytes) ? "" : "the sink refused its bytes";
    };
    impl_ = std::make_unique<Impl>(std::move(output), std::move(options));
}

Recorder::Recorder(std::unique_ptr<Impl> impl) noexcept : impl_(std::move(impl)) {}
Recorder::Recorder(Recorder&&) noexcept = default;
Recorder& Recorder::operator=(Recorder&&) noexcept = default;
Recorder::~Recorder() = default;

void Recorder::follow(const Timeline& timeline) {
    impl_->follow(timeline);
}

void Recorder::note_traffic(std::uint64_t bytes_sent, std::uint64_t bytes_received) {
    impl_->note_traffic(bytes_sent, bytes_received);
}

void Recorder::note_desync(const Desync& desync) {
    impl_->note_desync(desync);
}

bool Recorder::finish() {
    impl_->finish();
    return ok();
}

const std::string& Recorder::error() const noexcept {
    return impl_->error;
}

std::uint64_t Recorder::bytes_written() const noexcept {
    return impl_->bytes_written;
}

} // namespace timewarp
