#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/rollback/timeline.hpp>
#include <timewarp/verify/desync.hpp>
#include <timewarp/verify/detail/random_value.hpp>

#include <optional>

namespace timewarp {

/// For SyncTest and sync_test(). A value outside its range is Misuse.
struct SyncTestOptions {
    /// How many frames are rolled back and replayed after each fresh one, from 1 to 1,024.
    Frame check_distance = 7;
    /// Of the world's generator, and of the inputs that sync_test() makes up.
    std::uint64_t seed = 0;
    /// As TimelineOptions::config.
    Encoded config{};
    /// For sync_test(): how many frames it plays, 1 or more.
    Frame frames = 600;
    /// For sync_test(): for how many frames a player holds an input, on average, so that play gets somewhere.
    Frame hold_frames = 8;
    /// For sync_test(): whether the match starts empty, and each player then joins, and leaves and comes back
    /// about three times. Without it all join in frame 1 and stay.
    bool churn = true;
};

/// What a sync test has found. It converts to true for a pass, and prints as its report.
struct [[nodiscard]] SyncTestResult {
    std::optional<Desync> desync{};    ///< The first, which ended the test.
    std::uint64_t compared_frames = 0; ///< Replays of a frame that were compared with its first run.

    /// A test that has compared nothing has not passed.
    explicit operator bool() const noexcept { return !desync && compared_frames > 0; }
};

/// For people: how much was compared, or the report of the desync.
[[nodiscard]] std::string to_string(const SyncTestResult& result);
std::ostream& operator<<(std::ostream& out, const SyncTestResult& result);

/// Checks on one machine that a game is fit for rollback: after each frame it rolls back, replays, and
/// compares every replayed frame with the first run of that frame. It also runs the frame on a second
/// timeline, from the encoding of the state before, to find what `serialize` leaves out. It takes in all that
/// rolls back, ignores tolerances and runs authority-only systems.
///
/// For a unit test, sync_test() drives one with random inputs.
class SyncTest {
public:
    explicit SyncTest(const Game& game, const SyncTestOptions& options = {});
    SyncTest(SyncTest&&) noexcept;
    SyncTest& operator=(SyncTest&&) noexcept;
    ~SyncTest();

    /// Give it inputs, joins, commands and edits, and leave advancing to the test. A replay that a late input
    /// or a fact causes counts as the first run.
    [[nodiscard]] Timeline& timeline() noexcept;
    [[nodiscard]] const Timeline& timeline() const noexcept;

    /// The player's input from the next frame on.
    template <class Input> Status set_input(Player player, const Input& input) {
        return timeline().set_input(timeline().frame() + 1, player, input);
    }

    /// Runs one frame and checks it. Once there is a desync it returns false and runs no more.
    bool advance();

    /// Of all frames so far.
    [[nodiscard]] const SyncTestResult& result() const noexcept;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

namespace detail {

/// `draw` makes up an input and returns it, valid until the next call.
SyncTestResult run_sync_test(const Game& game, const SyncTestOptions& options, const TypeKey& input,
                             FunctionRef<const void*(Random&, Player)> draw);

} // namespace detail

/// Plays a SyncTest whose players take their inputs from `draw(Random&, Player)`.
template <class Draw> SyncTestResult sync_test(const Game& game, const SyncTestOptions& options, Draw draw) {
    std::remove_cvref_t<std::invoke_result_t<Draw&, Random&, Player>> input{};
    return detail::run_sync_test(game, options, type_key<decltype(input)>,
                                 [&](Random& random, Player player) {
                                     input = draw(random, player);
                                     return static_cast<const void*>(&input);
                                 });
}

/// The same with random inputs, which makes a whole test of one line: `CHECK(sync_test<Pad>(game))`.
///
/// Quantised fields and enums with an EnumRange take any value in their range, as do unsigned integers and
/// signed ones of 8 or 16 bits. Floats and wider signed integers lie from -1 to 1. Other enums keep their
/// default.
template <class Input> SyncTestResult sync_test(const Game& game, const SyncTestOptions& options = {}) {
    return sync_test(game, options,
                     [](Random& random, Player) { return detail::random_value<Input>(random); });
}

} // namespace timewarp
