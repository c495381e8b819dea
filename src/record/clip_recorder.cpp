#include "record/frame_writer.hpp"
#include "record/header.hpp"

#include <timewarp/record/clip_recorder.hpp>

#include <algorithm>

namespace timewarp {

class ClipRecorder::Impl final : public detail::FrameFollower {
public:
    explicit Impl(const ClipOptions& options) : options_(options) {
        if (options.length > Duration::zero() && options.keyframe_interval >= Duration::zero()) return;
        detail::fail("ClipOptions::length must be more than zero, and keyframe_interval not negative.");
    }

    void follow(const Timeline& timeline) {
        if (followed() == &timeline) return;
        while (used_ > 0) drop_oldest();
        start_ = file_start(detail::FileKind::recording, detail::header_of(timeline));
        length_ = detail::frames_to_cover(options_.length, timeline.clock().tick_rate);
        begin(timeline, options_.keyframe_interval, 1);
    }

    [[nodiscard]] Result<Recording> clip() const {
        if (start_.empty()) return Failure{"there is no clip yet. Call ClipRecorder::follow() first"};
        Bytes file = start_;
        for (const Stretch& stretch : std::span(stretches_).first(used_))
            detail::append(file, stretch.records);
        bool whole = used_ > 0;
        write_prediction([&](const detail::Written& written) {
            whole = !written.record.empty() && (whole || (written.keyframe && fits(written)));
            if (whole) detail::append(file, written.record);
        });
        if (file.size() == start_.size())
            return Failure{"there is no clip: ClipOptions::max_bytes is too small for this world"};
        detail::append(file, detail::RecordMaker().make(detail::RecordKind::end, [](detail::BitWriter&) {}));
        return Recording::parse(std::move(file));
    }

    std::size_t bytes = 0;

private:
    /// A keyframe and the frames after it.
    struct Stretch {
        Bytes records;
        Frame frames = 0;
    };

    [[nodiscard]] bool fits(const detail::Written& written) const noexcept {
        return !written.record.empty() && bytes + written.record.size() <= options_.max_bytes;
    }

    void take(const detail::Written& written) override {
        while (used_ > 0 && !fits(written)) drop_oldest();
        if (written.keyframe && fits(written)) open_stretch();
        if (used_ == 0) return;

        Stretch& newest = stretches_[used_ - 1];
        const Frame frames = written.keyframe ? 0 : 1;
        detail::append(newest.records, written.record);
        bytes += written.record.size();
        newest.frames += frames;
        frames_ += frames;
        while (used_ > 1 && frames_ - stretches_.front().frames >= length_) drop_oldest();
    }

    void open_stretch() {
        if (used_ == stretches_.size()) stretches_.emplace_back();
        ++used_;
    }

    void drop_oldest() {
        Stretch& oldest = stretches_.front();
        bytes -= oldest.records.size();
        frames_ -= std::exchange(oldest.frames, 0);
        oldest.records.clear();
        std::rotate(stretches_.begin(), stretches_.begin() + 1,
                    stretches_.begin() + static_cast<std::ptrdiff_t>(used_--));
    }

    ClipOptions options_;
    Bytes start_;
    Frame length_ = 0;
    std::vector<Stretch>
        stretches_; ///< The first `used_`, oldest first, and then empty ones that keep their memory.
    std::size_t used_ = 0;
    Frame frames_ = 0;
};

ClipRecorder::ClipRecorder(const ClipOptions& options) : impl_(std::make_unique<Impl>(options)) {}
ClipRecorder::ClipRecorder(ClipRecorder&&) noexcept = default;
ClipRecorder& ClipRecorder::operator=(ClipRecorder&&) noexcept = default;
ClipRecorder::~ClipRecorder() = default;

void ClipRecorder::follow(const Timeline& timeline) {
    impl_->follow(timeline);
}

Result<Recording> ClipRecorder::clip() const {
    return impl_->clip();
}

std::size_t ClipRecorder::bytes() const noexcept {
    return impl_->bytes;
}

} // namespace timewarp
