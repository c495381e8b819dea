#pragma once

#include "sync/input_coder.hpp"
#include "sync/peers/peer_link.hpp"
#include "sync/peers/shared_match.hpp"

#include <memory>

/// A feed is a confirmed state and then each confirmed frame's inputs, in order, in a link's bulk lane.
namespace timewarp::detail::peers {

/// The keys of a feed's link, from the cookie that the follower was given.
[[nodiscard]] PeerLink::Keys feed_keys(std::uint64_t cookie, bool follower) noexcept;

class FeedSender {
public:
    /// Posts the latest confirmed state.
    FeedSender(PeerLink& link, InputCoder& coder, const SharedMatch& match);

    /// The last frame that has been posted.
    [[nodiscard]] Frame last() const noexcept { return last_; }
    /// Posts the confirmed frames up to `frame`. The timeline must still hold them.
    void post_through(Frame frame, PeerLink& link, InputCoder& coder, const Timeline& timeline);

private:
    Frame last_;
    FrameInputs before_;
};

/// The game must outlive it.
class FeedReceiver {
public:
    /// The feed gives the options' seed, configuration and checksum interval.
    FeedReceiver(const Game& game, const Rules& rules, SharedMatchOptions options);

    /// Reads a `start` note. Null if it is malformed.
    [[nodiscard]] std::unique_ptr<SharedMatch> read_start(BitReader& in);
    /// Reads a `frames` note, and seals them.
    [[nodiscard]] Status read_frames(BitReader& in, SharedMatch& match);

private:
    void read_columns(BitReader& in, Frame count);

    const Game* game_;
    const Rules* rules_;
    SharedMatchOptions options_;
    InputCoder coder_;
    FrameInputs before_;
    std::vector<FrameInputs> frames_;
};

} // namespace timewarp::detail::peers
