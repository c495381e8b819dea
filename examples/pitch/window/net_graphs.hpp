#pragma once

#include <timewarp/rollback/timeline.hpp>
#include <timewarp/session/client.hpp>

#include <array>
#include <deque>
#include <string>
#include <vector>

namespace pitch {

namespace tw = timewarp;

/// The last seconds of a client's rollbacks and traffic, for the overlay.
class NetGraphs {
public:
    static constexpr std::chrono::milliseconds sample_period{100};
    /// Oldest first.
    using Series = std::array<float, 80>;

    /// Call it after each of the client's updates.
    void update(const tw::Client& client, tw::Time now);

    [[nodiscard]] const Series& depth_frames() const noexcept { return depth_frames_; }
    [[nodiscard]] const Series& error_metres() const noexcept { return error_metres_; }
    [[nodiscard]] const Series& kilobytes_down() const noexcept { return kilobytes_down_; }
    [[nodiscard]] const Series& kilobytes_up() const noexcept { return kilobytes_up_; }

    /// Newest first. They change only as often as a person can read them.
    [[nodiscard]] const std::vector<std::string>& causes() const noexcept { return cause_lines_; }

private:
    void note_rollback(const tw::Timeline& timeline);
    void close_sample(const tw::LinkStats& link, tw::Duration length);

    Series depth_frames_{};
    Series error_metres_{};
    Series kilobytes_down_{};
    Series kilobytes_up_{};
    std::deque<tw::RollbackCause> causes_;
    std::vector<std::string> cause_lines_;

    tw::Time sample_began_{};
    int samples_ = 0;
    float deepest_ = 0; ///< In the open sample.
    float largest_error_ = 0;
    std::uint64_t rollbacks_ = 0;
    tw::LinkStats link_{}; ///< When the open sample began.
};

} // namespace pitch
