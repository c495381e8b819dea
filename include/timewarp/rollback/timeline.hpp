#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/base/status.hpp>
#include <timewarp/game/frame_inputs.hpp>
#include <timewarp/rollback/detail/correction_list.hpp>
#include <timewarp/rollback/editor.hpp>
#include <timewarp/rollback/game_clock.hpp>
#include <timewarp/rollback/listener.hpp>
#include <timewarp/rollback/rollback.hpp>
#include <timewarp/rollback/timeline_options.hpp>
#include <timewarp/rollback/views.hpp>
#include <timewarp/world/despawn_marker.hpp>
#include <timewarp/world/snapshot.hpp>
#include <timewarp/world/world.hpp>

#include <memory>
#include <optional>
#include <span>

namespace timewarp {

class Game;
class Timeline;

namespace detail {

[[nodiscard]] const std::shared_ptr<const Rules>& rules_of(const Timeline& timeline) noexcept;

/// What the latest run of `frame` emitted, or null if the window does not hold it.
[[nodiscard]] const Outbox* effects_of(const Timeline& timeline, Frame frame) noexcept;

/// False if the facts of a frame that the window holds changed nothing of what its edits and systems made.
[[nodiscard]] bool overruled(const Timeline& timeline, Frame frame) noexcept;

/// A column of a state that the window holds. It is valid until the timeline is changed, or is next asked for
/// that type, a snapshot or a checksum.
[[nodiscard]] ColumnView column_of(const Timeline& timeline, Frame frame, TypeId type);

} // namespace detail

/// One run of a Game, which can be rewound. Tell it inputs and the authority's facts, in any order and for
/// any frame in its window; after advance() its world is that of one straight run which knew them all.
///
/// Nothing moves until reconcile() or advance(). A call that gives a Status other than `ok` changes nothing:
/// `too_old` for a frame that is final or has left the window, `too_far` for one beyond the horizon.
/// One thread at a time may use a timeline, even to read. Systems and listeners must not change it.
class Timeline {
public:
    /// Runs the game's setup, and stands at frame 0. An option outside its range, or a `config` that is not
    /// of the game's type, is Misuse.
    explicit Timeline(const Game& game, TimelineOptions options = {});
    Timeline(Timeline&& other) noexcept;
    Timeline& operator=(Timeline&& other) noexcept;
    ~Timeline();

    /// @name Moving
    /// If a system throws, the timeline stands at the last whole frame, and the next call takes up from
    /// there.
    /// @{

    /// Restores the earliest frame that a new fact or input contradicts, if any, and replays to the present.
    void reconcile();

    /// reconcile(), and then one fresh frame.
    void advance();

    /// Like advance(), but adds to corrections() instead of starting them afresh: for the second and later
    /// frames between two draws.
    void catch_up();

    /// Has the next reconcile restore state `frame` and replay all that follows, though nothing contradicts
    /// it.
    [[nodiscard]] Status request_rollback(Frame frame);

    /// Declares that `frame` and all before it will get no more facts or inputs. They are final at once, or,
    /// if any has yet to be reconciled, after that. A frame past the clock is `too_far`.
    [[nodiscard]] Status confirm(Frame frame);

    /// Jumps to the snapshot's frame, with its values, and forgets all history, facts, inputs and logged
    /// edits. What it does not cover stays as it is. `inputs` are those of its frame, to predict later ones
    /// from; if they are not of this game the answer is `malformed`. What changes is added to corrections().
    [[nodiscard]] Status reset(const Snapshot& snapshot, const FrameInputs& inputs);
    /// The same, with each input predicted as its type's default. A snapshot of another game is Misuse.
    void reset(const Snapshot& snapshot);

    /// @}
    /// @name Inputs
    /// For frames after the oldest held. A later input for the same frame and player replaces the earlier.
    /// @{

    /// The player's input for that frame, from which later frames are predicted until they get their own.
    /// `lag` is for Step::as_seen_by(), and is cut to GameOptions::max_view_lag.
    template <class T>
    [[nodiscard]] Status set_input(Frame frame, Player player, const T& value, ViewLag lag = 0) {
        return set_input(frame, player, type_key<T>, &value, lag);
    }

    /// For an authority that cannot wait: unless the input is given, its prediction is marked as a guess.
    [[nodiscard]] Status guess_input(Frame frame, Player player);

    /// Makes Step::joined() true in that frame, with the default join data. That is all: a timeline keeps no
    /// list of who has joined, and takes inputs for any of the game's players.
    [[nodiscard]] Status join(Frame frame, Player player);
    /// The same, with a value of the type that was given to Game::join_data().
    template <class T> [[nodiscard]] Status join(Frame frame, Player player, const T& data) {
        return join(frame, player, type_key<T>, &data);
    }

    /// Makes Step::left() true in that frame. From then on, a missing input of the player's is the type's
    /// default.
    [[nodiscard]] Status leave(Frame frame, Player player);

    /// Adds a command after those that the frame has. More than max_commands_per_frame are `full`.
    template <class T> [[nodiscard]] Status command(Frame frame, const T& value) {
        return command(frame, type_key<T>, &value);
    }

    /// Replaces all that was said of one player in a frame with what inputs() gave on a timeline of this
    /// game. Bytes that it could not have given, and numbers that are not finite, are `malformed`.
    [[nodiscard]] Status set_player_input(Frame frame, Player player, const PlayerInput& input);
    /// The same for all players and the commands.
    [[nodiscard]] Status set_frame_inputs(Frame frame, const FrameInputs& inputs);

    /// set_input() for what encode() made. Any bytes are safe to pass: others are `malformed`.
    [[nodiscard]] Status set_input_encoded(Frame frame, Player player, ByteView value, ViewLag lag = 0);
    /// Likewise for join().
    [[nodiscard]] Status join_encoded(Frame frame, Player player, ByteView data);
    /// Likewise for command().
    [[nodiscard]] Status command_encoded(Frame frame, const Command& command);

    /// @}
    /// @name Facts
    /// The authority's word on the end of a frame. Of two on the same frame, entity and type, the later
    /// stands. A fact on a Tracking::none type, or on the null entity, is Misuse.
    /// @{

    /// The entity was alive and had this value.
    template <class T> [[nodiscard]] Status insert_at(Frame frame, Entity entity, const T& value) {
        return insert_at(frame, entity, type_key<T>, &value);
    }
    /// The resource had this value.
    template <class T> [[nodiscard]] Status insert_resource_at(Frame frame, const T& value) {
        return insert_at(frame, detail::resource_row, resource_key<T>, &value);
    }

    /// The entity had no T.
    template <class T> [[nodiscard]] Status remove_at(Frame frame, Entity entity) {
        return remove_at(frame, entity, type_key<T>);
    }

    /// The entity was gone.
    [[nodiscard]] Status despawn_at(Frame frame, Entity entity);

    /// All that the snapshot covers was as it says. It replaces one of the same frame and coverage; more than
    /// 1,024 others for one frame are `full`. One of another game is Misuse.
    [[nodiscard]] Status insert(const Snapshot& snapshot);
    /// The same without a copy. The snapshot is left fit to be filled again.
    [[nodiscard]] Status insert(Snapshot&& snapshot);

    /// After the last call's `through` and up to this one, the authority emitted exactly these effects of
    /// replicated types. Listeners hear of it at once. What append_effects() could not have given is
    /// `malformed`.
    [[nodiscard]] Status insert_effects(Frame through, std::span<const EmittedEffect> effects);

    /// @}

    /// For changes from outside the systems, which survive rollbacks.
    [[nodiscard]] Editor edit() noexcept { return Editor(*core_); }

    /// The listener is not owned, and stops following any other timeline.
    void listen(TimelineListener& listener) const;

    /// @name Reading
    /// @{

    /// The state that world() holds.
    [[nodiscard]] Frame frame() const noexcept { return clock().frame; }
    /// The latest frame that is final: see GameClock::confirmed.
    [[nodiscard]] Frame confirmed_frame() const noexcept { return clock().confirmed; }
    [[nodiscard]] const GameClock& clock() const noexcept;
    [[nodiscard]] const TimelineOptions& options() const noexcept;
    [[nodiscard]] const TimelineStats& stats() const noexcept;

    /// State frame(), and the edits made since.
    [[nodiscard]] const World& world() const noexcept;

    /// This timeline's own T: see Game::local().
    template <class T> [[nodiscard]] const T& local() const {
        return *static_cast<const T*>(local(type_key<T>));
    }

    /// What the window holds of a component or resource: `history<Health>().at(frame, entity)`.
    template <class T> [[nodiscard]] ComponentHistory<T> history() const {
        return ComponentHistory<T>(*core_);
    }
    /// What the facts say of one, whether or not they have been reconciled.
    template <class T> [[nodiscard]] ServerSnapshot<T> server_snapshot() const {
        return ServerSnapshot<T>(*core_);
    }

    /// What the last reconcile() or advance(), and each catch_up() and reset() since, changed in the present.
    /// It is valid until the timeline next moves. Misuse unless T is registered with `log_corrections`.
    template <class T> [[nodiscard]] std::span<const TimewarpCorrection<T>> corrections() const {
        return correction_list(type_key<T>).template typed<T>();
    }
    /// Likewise for a resource.
    template <class T> [[nodiscard]] std::span<const TimewarpCorrection<T>> resource_corrections() const {
        return correction_list(resource_key<T>).template typed<T>();
    }

    /// The latest contradiction that was reconciled, or null if there has been none. The next overwrites it.
    [[nodiscard]] const Rollback* last_rollback() const noexcept;

    /// Nothing if the entity is alive, never was, or is beyond the reach of any rollback or revival.
    [[nodiscard]] std::optional<DespawnMarker> despawn_marker(Entity entity) const;

    /// What the latest run of `frame` was given, predictions included, or null if the window does not hold
    /// it. Valid until the timeline next changes.
    [[nodiscard]] const FrameInputs* inputs(Frame frame) const;

    /// Whether the player's input for `frame` has yet to be given or guessed.
    [[nodiscard]] bool input_missing(Frame frame, Player player) const noexcept;

    /// The edits with which `frame` starts, if the window holds it. Those of frame() + 1 are the pending
    /// ones.
    [[nodiscard]] std::span<const Edit> edits(Frame frame) const noexcept;

    /// Adds the effects of replicated types that the latest run of `frame` emitted, if the window holds it.
    void append_effects(Frame frame, std::vector<EmittedEffect>& effects) const;

    /// The XXH3 of the covered part of a state, the same on every platform. Nothing if the window does not
    /// hold it.
    [[nodiscard]] std::optional<std::uint64_t> checksum(Frame frame, const Coverage& coverage = {}) const;
    /// A copy of that same part. Like checksum(), it leaves pending edits out.
    [[nodiscard]] std::optional<Snapshot> snapshot(Frame frame, const Coverage& coverage = {}) const;

    /// Like snapshot(), into the memory of one that this game's timeline made. False, and no change, for
    /// nothing.
    [[nodiscard]] bool snapshot_into(Snapshot& snapshot, Frame frame, const Coverage& coverage = {}) const;

    /// A snapshot that holds no entity and the default of each resource, to be filled or decoded into.
    [[nodiscard]] Snapshot blank_snapshot(Frame frame = 0, const Coverage& coverage = {}) const;

    /// @}
    /// @name Untyped forms
    /// For code that knows a type by its key. A resource is reached by its key and the null entity.
    /// @{
    [[nodiscard]] Status set_input(Frame frame, Player player, const TypeKey& type, const void* value,
                                   ViewLag lag = 0);
    [[nodiscard]] Status join(Frame frame, Player player, const TypeKey& type, const void* data);
    [[nodiscard]] Status command(Frame frame, const TypeKey& type, const void* value);
    [[nodiscard]] Status insert_at(Frame frame, Entity entity, const TypeKey& type, const void* value);
    [[nodiscard]] Status remove_at(Frame frame, Entity entity, const TypeKey& type);
    /// Null where history() has nothing. Valid until the timeline is next changed.
    [[nodiscard]] const void* find_at(Frame frame, Entity entity, const TypeKey& type) const;
    [[nodiscard]] std::span<const TimewarpCorrection<const void*>> corrections(const TypeKey& type) const {
        return correction_list(type).untyped();
    }
    [[nodiscard]] const void* local(const TypeKey& type) const;
    /// @}

private:
    friend const std::shared_ptr<const detail::Rules>& detail::rules_of(const Timeline& timeline) noexcept;
    friend const detail::Outbox* detail::effects_of(const Timeline& timeline, Frame frame) noexcept;
    friend bool detail::overruled(const Timeline& timeline, Frame frame) noexcept;
    friend detail::ColumnView detail::column_of(const Timeline& timeline, Frame frame, detail::TypeId type);

    [[nodiscard]] const detail::CorrectionList& correction_list(const TypeKey& type) const;

    detail::Owned<detail::TimelineCore> core_;
};

} // namespace timewarp
