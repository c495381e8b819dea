#pragma once

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/game/game.hpp>
#include <timewarp/net/transport.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/secure/key.hpp>

#include <chrono>
#include <vector>

namespace bench {

namespace tw = timewarp;

/// The sum of some stretches of time, each of which holds one reading of the clock.
struct Stretches {
    double seconds = 0;
    int readings = 0;
};

/// What one update took.
struct Cost {
    Stretches library;
    Stretches game; ///< Its own systems, and making its input.
    Stretches crypto_floor;
    Stretches copy_floor;
    double reading = 0; ///< The seconds that one took just then. A busy host adds half to it.
};

/// Parts the time of one session's updates into the game's and the library's, and after each does the least
/// that any library would have had to: seal and open as many bytes, and copy the state as often.
class CostMeter {
public:
    CostMeter() = default;
    CostMeter(CostMeter&&) = delete;

    /// The game with marks around its own systems. It must not outlive the meter.
    [[nodiscard]] tw::Game marked(tw::Game game);

    /// Ends the warm-up. A column is saved when a system first writes it, which is the library's work, so
    /// from now on those that most frames have written are saved before the first mark.
    void start();

    /// Counts `work`, which an update calls, as the game's.
    void as_game(tw::detail::FunctionRef<void()> work);

    /// `socket` is the one that carries the session's encrypted datagrams.
    [[nodiscard]] Cost measure(tw::detail::FunctionRef<void()> update, const tw::Timeline& timeline,
                               const tw::Transport& socket);

private:
    using Clock = std::chrono::steady_clock;

    void begin_frame(tw::World& world);
    void end_frame(tw::World& world);
    void enter_game();
    void leave_game();
    [[nodiscard]] Stretches crypt(const tw::TransportStats& before, const tw::TransportStats& after);
    [[nodiscard]] Stretches copy(const tw::TimelineStats& before, const tw::Timeline& timeline);

    bool in_game_ = false;
    Clock::time_point mark_{};
    Clock::duration game_{};
    int game_stretches_ = 0;
    bool started_ = false;
    std::uint64_t frames_ = 0;
    std::vector<std::uint64_t> writes_; ///< By type, the frames of the warm-up that wrote it.
    std::vector<tw::detail::TypeId> usually_written_;

    tw::Key key_ = tw::Key::generate();
    tw::Bytes state_;
    tw::Bytes history_;
};

} // namespace bench
