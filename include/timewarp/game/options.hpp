#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/game/predictors.hpp>
#include <timewarp/world/entity.hpp>
#include <timewarp/world/tracking.hpp>

#include <cstdint>
#include <functional>
#include <span>

namespace timewarp {

class World;

/// What every machine in a match must agree on, besides the types and the systems.
struct GameOptions {
    /// Frames a second, from 1 to 10,000.
    int tick_rate = 60;
    /// From 1 to 1,024.
    int max_players = 2;
    /// A fact revives a dead entity with all that it had if it died fewer frames than this before the fact.
    /// From 0 to 65,536.
    Frame revival_frames = 30;
    /// How many frames back Step::as_seen_by() may look, up to 255. With 0 there is no lag compensation.
    Frame max_view_lag = 0;
};

/// For a component or a resource.
template <class T> struct ComponentOptions {
    /// Whether a rollback that changes a value reports a TimewarpCorrection.
    bool log_corrections = false;
    /// Whether it rolls back, and whether a server sends it.
    Tracking tracking = Tracking::replicated;
    /// Says that a prediction is close enough: the fact then causes no rollback, and takes effect at the next
    /// replay of its frame.
    std::function<bool(const T& predicted, const T& actual)> tolerance{};
    /// Whether checksums take the type in.
    bool checksummed = true;
    /// What checksums take of a value, in place of its fields. It must be the same on every platform.
    std::function<std::uint64_t(const T&)> hash{};
};

/// For Game::input(). `predict` runs on every machine, so it must be as deterministic as a system. `merge`
/// and `release` serve the set_input() of sessions.
template <class T> struct InputOptions {
    /// The input `age` frames (1 or more) after the `last` that is known. Without it, that one is repeated.
    /// See fade_to_neutral().
    Predictor<T> predict{};
    /// Joins two samples taken before one tick, so that a short press is not lost. Without it, the later
    /// wins.
    std::function<T(const T& earlier, const T& later)> merge{};
    /// What is left of a sample for further ticks once one has used it, so that a press is not doubled.
    /// Without it, all is left.
    std::function<T(const T& used)> release{};
};

/// For Game::effect(): how a Presenter treats effects of the type.
struct EffectOptions {
    /// Whether a server sends the effects that it really emitted. On a client only that list then confirms or
    /// cancels one, and it starts those that the client never predicted.
    bool replicated = false;
    /// Whether the effect starts only once it is confirmed, as a goal horn should.
    bool wait_for_confirmation = false;
    /// How many frames a replay may move an effect that is still the same one, if its key is the same.
    Frame slack_frames = 4;
};

/// Systems run by stage, and within a stage in the order of registration.
enum class Stage : std::uint8_t { first, main, last };

/// For Game::system().
struct SystemOptions {
    Stage stage = Stage::main;
    /// For what should never be predicted. Clients skip the system, and get its results as facts.
    bool authority_only = false;
    /// Asked each time just before the system, which is skipped if the answer is no.
    std::function<bool(const World&)> when{};
};

/// In which runs of a frame a read-only system takes part.
enum class Runs : std::uint8_t { always, fresh_only, replays_only };

/// For Game::watch().
struct WatchOptions {
    Stage stage = Stage::main;
    Runs runs = Runs::always;
};

/// Stands for the saved state of a local that saves none.
struct NothingSaved {};

/// For Game::local(): the hooks that keep a local in step with the world. Give `save` and `load` together.
template <class T, class Saved = NothingSaved> struct LocalOptions {
    /// Writes down, at the end of each frame, what `load` needs. It rolls back and is checksummed, as a
    /// Tracking::unsent type is, but its quantised fields are not rounded.
    std::function<void(const T& local, Saved& saved)> save{};
    /// Puts the local back as it was, after a restore and after `changed` has been told of that.
    std::function<void(T& local, const Saved& saved)> load{};
    /// Lists, ascending, the entities that were made, changed or despawned from outside the systems: by
    /// setup, a restore, an edit, rounding or a fact.
    std::function<void(T& local, const World& world, std::span<const Entity> entities)> changed{};
    /// Says that it is only working memory: nothing that one frame leaves in it affects the next. Any other
    /// local keeps replays from stopping early.
    bool scratch = false;
};

} // namespace timewarp
