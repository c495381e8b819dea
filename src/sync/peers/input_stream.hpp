#pragma once

#include "sync/input_coder.hpp"
#include "sync/peers/roster.hpp"

#include <optional>

namespace timewarp::detail::peers {

/// What one member has said, frame by frame and without gaps: its players' inputs, and the applicants that it
/// sponsors. Only the member adds to it, so every copy is a prefix of the member's own, whoever relayed it.
///
/// It holds the frames within stream_reach of the last sealed one. The rules must outlive it.
class InputStream {
public:
    /// Frames up to `sealed` are history, and will never be held.
    InputStream(const Rules& rules, const Member& member, Frame sealed);

    [[nodiscard]] std::span<const Player> players() const noexcept { return players_; }
    /// The frame before the first that was ever held.
    [[nodiscard]] Frame base() const noexcept { return base_; }
    [[nodiscard]] Frame last() const noexcept { return last_; }

    /// `column` is a place in players().
    [[nodiscard]] const PlayerInput& input(Frame frame, std::size_t column) const noexcept {
        return inputs_[place(frame) * players_.size() + column];
    }
    [[nodiscard]] const std::optional<Applicant>& applicant(Frame frame) const noexcept {
        return applicants_[place(frame)];
    }

    /// Adds a frame, whose input in each column `fill` makes.
    void append(FunctionRef<void(std::size_t column, PlayerInput&)> fill,
                const std::optional<Applicant>& applicant);

    /// Writes a run: `count` frames after `before`, as changes from that one if the reader is known to hold
    /// it.
    void write(BitWriter& out, InputCoder& coder, Frame before, Frame count, bool reader_holds_before) const;

    struct Run {
        Reading reading = Reading::malformed;
        Frame last = 0;
    };
    /// Reads a run that follows `before`, and keeps what is new of it unless it is stale or malformed.
    [[nodiscard]] Run read(BitReader& in, InputCoder& coder, Frame before, Frame sealed);

private:
    [[nodiscard]] static std::size_t place(Frame frame) noexcept {
        return static_cast<std::size_t>(frame) % (2 * stream_reach);
    }
    [[nodiscard]] PlayerInput& slot(Frame frame, std::size_t column) noexcept {
        return inputs_[place(frame) * players_.size() + column];
    }
    [[nodiscard]] bool is_sound(Frame frame, const PlayerInput& input) const;
    void read_applicants(BitReader& in, Frame before, Frame count);

    const Rules* rules_;
    std::vector<Player> players_;
    Frame first_;
    Frame base_;
    Frame last_;
    std::vector<PlayerInput> inputs_;
    std::vector<std::optional<Applicant>> applicants_;
};

} // namespace timewarp::detail::peers
