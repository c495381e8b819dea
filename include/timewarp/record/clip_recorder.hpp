#pragma once

#include <timewarp/base/detail/empty_braces.hpp>
#include <timewarp/base/detail/owned.hpp>
#include <timewarp/record/recording.hpp>

namespace timewarp {

class Timeline;

/// How much a ClipRecorder keeps.
struct ClipOptions {
    /// How much game time a clip reaches back, at the least, unless `max_bytes` is reached first.
    Duration length = std::chrono::seconds(5);
    /// Clips start at a keyframe, so one can be this much longer than was asked.
    Duration keyframe_interval = std::chrono::milliseconds(500);
    /// The oldest frames are dropped to keep the recorded bytes under this.
    std::size_t max_bytes = std::size_t{16} << 20;
};

/// Keeps the last seconds of a timeline in memory, for a replay of a goal or for a bug report. It serves a
/// client as it does a server, and once it is full it allocates only when its frames grow. Use it on the
/// timeline's thread.
class ClipRecorder {
public:
    explicit ClipRecorder(const ClipOptions& options = {});
    /// Lets `ClipRecorder({})` mean the default options.
    explicit ClipRecorder(detail::EmptyBraces) : ClipRecorder() {}
    ClipRecorder(ClipRecorder&&) noexcept;
    ClipRecorder& operator=(ClipRecorder&&) noexcept;
    ~ClipRecorder();

    /// Forgets what it has, and records this timeline. It does nothing for the one that is followed already.
    void follow(const Timeline& timeline);

    /// A copy of what is kept, up to the timeline's present, with the predicted frames as they stand.
    /// Fails if it has followed no timeline, or if one state is more than ClipOptions::max_bytes.
    [[nodiscard]] Result<Recording> clip() const;

    /// How many recorded bytes are kept.
    [[nodiscard]] std::size_t bytes() const noexcept;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

} // namespace timewarp
