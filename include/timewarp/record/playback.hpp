#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/record/recording.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <iosfwd>
#include <memory>
#include <optional>

namespace timewarp {

/// How playback has compared with its recording. It converts to true for a pass, and prints as its report.
struct [[nodiscard]] Verification {
    std::uint64_t frames = 0; ///< Played so far.
    /// Those that were simulated and had a checksum. A frame that took the authority's state proves nothing.
    std::uint64_t compared_frames = 0;
    std::optional<Desync> desync{}; ///< The first that was found.
    std::string error{};            ///< Why playback could not start, or could not go on.

    /// Playback that has compared nothing has not passed.
    explicit operator bool() const noexcept { return error.empty() && !desync && compared_frames > 0; }
};

/// For people: how much was compared, or the error or the report of the desync.
[[nodiscard]] std::string to_string(const Verification& verification);
std::ostream& operator<<(std::ostream& out, const Verification& verification);

/// Plays a recording on a timeline of its own, which is drawn like a session's. It runs the game on the
/// recorded inputs and checks each checksum. If it strays it says so, and takes up again from the next
/// keyframe. If a recorded world makes the game's own code raise Misuse, playback ends with that as its
/// error.
class Playback {
public:
    /// Stands at the recording's first state. Fails, and names what differs, if that is of another game.
    [[nodiscard]] static Result<Playback> start(const Game& game, const Recording& recording);

    Playback(Playback&&) noexcept;
    Playback& operator=(Playback&&) noexcept;
    ~Playback();

    /// Plays the frames that are due. Time runs from the first call, and a gap counts for a second at the
    /// most.
    void update(Time now);
    /// Game time for each unit of the caller's, from 0 (paused) to 1,000. It starts at 1.
    void set_speed(double speed);
    /// How far the display stands from the frame before timeline().frame() to that one, from 0 to 1.
    [[nodiscard]] double fraction() const noexcept;
    /// The caller's time as it has passed at that speed, from 0. Give it to a Presenter.
    [[nodiscard]] Time time() const noexcept;

    /// Plays one frame, or jumps to the start of the next segment. False if it was finished().
    bool step();
    /// Whether the recording has run out, or playback has ended with an error.
    [[nodiscard]] bool finished() const noexcept;

    /// Goes to a frame by way of the keyframe before it. Of the segments that hold it, the last is taken
    /// unless one is named by its index. If none does, the answer is `too_old` before the first frame, else
    /// `too_far`.
    [[nodiscard]] Status seek(Frame frame, std::optional<std::size_t> segment = {});
    /// The index, in RecordingInfo::segments, of the one being played.
    [[nodiscard]] std::size_t segment() const noexcept;

    /// Its corrections are those of the whole last update().
    [[nodiscard]] const Timeline& timeline() const noexcept;
    /// Whether the current frame was still a prediction when it was recorded.
    [[nodiscard]] bool predicted() const noexcept;
    /// Of all that has been played so far.
    [[nodiscard]] const Verification& verification() const noexcept;

private:
    class Impl;
    explicit Playback(std::unique_ptr<Impl> impl) noexcept;

    detail::Owned<Impl> impl_;
};

/// Plays a whole recording, to show that this build still makes the same match of it.
Verification verify(const Game& game, const Recording& recording);

} // namespace timewarp
