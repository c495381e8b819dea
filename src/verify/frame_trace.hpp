#pragma once

#include <timewarp/rollback/timeline.hpp>
#include <timewarp/verify/desync.hpp>

#include <span>
#include <string_view>
#include <vector>

namespace timewarp::detail {

/// One run of one frame: the world after each system, and at the end. It keeps its memory from run to run.
class FrameTrace {
public:
    struct Stop {
        std::string_view system; ///< Lasts as long as the timeline.
        Snapshot state;
    };

    explicit FrameTrace(const Timeline& timeline) : end_(timeline.blank_snapshot()) {}

    void clear() noexcept { stop_count_ = 0; }
    /// Notes the world as it is just after `system`, but rounded.
    void add_stop(const Timeline& timeline, std::string_view system);
    /// Notes state `frame`, which the timeline holds.
    void set_end(const Timeline& timeline, Frame frame);

    /// Stricter than the checksums, which see a wire-only field on its grid, and so only frames after it
    /// strays.
    [[nodiscard]] bool ends_as(const FrameTrace& other) const;

    [[nodiscard]] std::span<const Stop> stops() const noexcept {
        return std::span(stops_).first(stop_count_);
    }
    [[nodiscard]] const Snapshot& end() const noexcept { return end_; }
    [[nodiscard]] std::uint64_t checksum() const noexcept { return checksum_; }

private:
    std::vector<Stop> stops_;
    std::size_t stop_count_ = 0;
    Snapshot end_;
    std::uint64_t checksum_ = 0;
};

/// Says in `desync` how two runs of a frame differ, and after which system they began to.
void explain(Desync& desync, const FrameTrace& replay, const FrameTrace& first_run, const Rules& rules);

} // namespace timewarp::detail
