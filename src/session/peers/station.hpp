#pragma once

#include "session/custody.hpp"
#include "session/peers/follower.hpp"
#include "session/set_up.hpp"
#include "sync/ticker.hpp"

#include <timewarp/session/peer.hpp>

namespace timewarp::detail::peers {

/// What a Station takes from PeerOptions or SpectatorOptions.
struct StationOptions {
    std::uint64_t content_hash = 0;
    Duration max_catch_up{};
    Frame window = 0;
    Duration connect_timeout{};
    Duration interrupted_after{};
    Duration timeout{};
    std::function<void(Timeline&)> on_match{};
    Log log{};

    int send_rate = 60;
    Frame prediction_limit = 0;
    bool recoverable = false;

    template <class Options> [[nodiscard]] static StationOptions from(const Options& options) {
        return {options.content_hash,      options.max_catch_up, options.window,   options.connect_timeout,
                options.interrupted_after, options.timeout,      options.on_match, options.log};
    }
};

/// What a Peer and a Spectator have in common: a game, a transport, a match, and the way into one that is
/// running.
class Station {
public:
    Station(Game source, Transport& carrier, StationOptions options);
    Station(Station&&) = delete;

    /// Sets out to connect: see Caller.
    void call(Seats seats, std::vector<Caller::Line> lines, std::uint64_t plan);

    /// For the scope of an update: see Custody.
    [[nodiscard]] auto keep_timeline(Time now) {
        return custody_.keep(now, [this] { return match ? &match->timeline() : nullptr; });
    }

    /// Starts an update. It offers each waiting datagram to `take`, and each call of our build to `answer`.
    void receive(Time now, FunctionRef<bool(const Datagram&)> take,
                 FunctionRef<Answer(const Call&, const Address&)> answer);
    /// Goes on calling, and takes in the feed once there is one. It ends the session if there is no way in.
    void connect(Time now);
    /// The rest of an update that has no match to run. It clears the last one's corrections and final frames.
    void idle(Time now);

    SharedMatch& start_match(std::unique_ptr<SharedMatch> started);
    /// Parts from whoever is being called or followed.
    void hang_up();
    void end(EndReason reason, std::string text);
    /// Ends the session because the feed has ended.
    void end(Parting parting);

    [[nodiscard]] Timeline& timeline() const;
    [[nodiscard]] std::span<const Frame> final_frames() const noexcept;
    [[nodiscard]] double load_progress() const noexcept;
    /// For a session whose clock does not run.
    [[nodiscard]] Time next_poll() const noexcept;

    const Game game;
    const std::shared_ptr<const Rules> rules;
    Transport& transport;
    const Build build;
    const Frame catch_up_frames;
    const Frame frames_per_packet;
    const LinkTiming timing;
    const SharedMatchOptions match_options; ///< Without what a match's founders choose.

    PeerState state = PeerState::connecting;
    Reporter reporter;
    std::unique_ptr<SharedMatch> match;
    std::optional<Caller> caller;
    std::optional<Follower> follower;
    CheckTally tally;
    std::uint64_t strays = 0;

private:
    void take_answer(const Answer& answer, Time now);
    void keep_calling(Time now);

    StationOptions options_;
    Seats seats_ = 0;
    std::vector<Caller::Line> lines_;
    std::optional<Time> calling_since_;
    Time now_{};
    Custody custody_;
};

} // namespace timewarp::detail::peers
