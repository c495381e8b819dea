#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/game/options.hpp>
#include <timewarp/rollback/timeline_options.hpp>
#include <timewarp/verify/desync.hpp>

#include <memory>
#include <string>
#include <vector>

namespace timewarp {

class Recording;

namespace detail {
struct RecordingData;
[[nodiscard]] const RecordingData& data_of(const Recording& recording) noexcept;
} // namespace detail

/// The newest format of recordings and saved worlds that this build reads, and the one that it writes.
inline constexpr int recording_format = 1;

/// The most that is written to one file, or read from one, unless the caller says otherwise.
inline constexpr std::size_t default_max_recording_bytes = std::size_t{1} << 30;

/// A run of frames without a break. A reset, or a new timeline, starts another.
struct Segment {
    Frame first = 0; ///< The state that it starts from.
    Frame last = 0;  ///< The state that it ends with.

    friend bool operator==(const Segment&, const Segment&) = default;
};

/// What a recording says of itself. Reading it needs no Game, so it can say which Game to build.
struct RecordingInfo {
    /// How the bytes end.
    enum class Ending : std::uint8_t {
        finished,  ///< The writer closed it.
        cut_short, ///< The writer stopped, or is still writing. All whole frames are here.
        damaged,   ///< Some bytes are not as they were written. The frames before them are here.
    };

    int format = recording_format;   ///< The one that the file has.
    std::string title{};             ///< As in RecorderOptions, with control characters replaced.
    GameOptions game{};              ///< Those of the recorded game.
    Role role = Role::authority;     ///< That of the recorded timeline.
    std::uint64_t seed = 0;          ///< Of the first timeline that was followed.
    Encoded config{};                ///< The same.
    std::vector<Segment> segments{}; ///< In the order in which they were played. Never empty.
    std::vector<Desync> desyncs{};   ///< The first 64 that the recorder was told of.
    Ending ending = Ending::finished;

    /// How many frames the segments step through.
    [[nodiscard]] Frame frames() const noexcept;
};

/// A recorded match, held in memory, for Playback and html_report(). It never changes, so copies are cheap
/// and any number of threads may share one.
class Recording {
public:
    /// Any bytes are safe to pass. Fails if they are no recording, are of a newer format, or hold no state.
    [[nodiscard]] static Result<Recording> parse(Bytes bytes);
    /// The same for a file, which is refused if it is longer than `max_bytes`.
    [[nodiscard]] static Result<Recording> load(const std::string& path,
                                                std::size_t max_bytes = default_max_recording_bytes);

    [[nodiscard]] const RecordingInfo& info() const noexcept;
    /// What parse() was given, valid while any copy of the recording lives.
    [[nodiscard]] ByteView bytes() const noexcept;

    /// Writes bytes() and gives their count. If that fails, a file that was there stays as it was.
    Result<std::size_t> save(const std::string& path) const;

private:
    friend const detail::RecordingData& detail::data_of(const Recording& recording) noexcept;

    explicit Recording(std::shared_ptr<const detail::RecordingData> data) noexcept : data_(std::move(data)) {}

    std::shared_ptr<const detail::RecordingData> data_;
};

} // namespace timewarp
