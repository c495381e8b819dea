#pragma once

#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/game/detail/frame_context.hpp>

#include <optional>

namespace timewarp {

/// A component as a player saw it: `fraction` of the way from one state to the next.
template <class T> struct Seen {
    T from;         ///< In the earlier state.
    T to;           ///< In the later one.
    float fraction; ///< From 0 to 1.
};

/// What a system knows of the frame that it is making. It lasts for the system's call, as do the references
/// that it gives. Naming a player that the game lacks, or a type that it has not registered, is Misuse.
class Step {
public:
    /// The frame being made: 1 for the first after setup.
    [[nodiscard]] Frame frame() const noexcept { return context_->frame; }

    /// The length of a frame in seconds.
    [[nodiscard]] float dt() const noexcept { return context_->dt; }

    /// Whether this frame has run before. What a system writes must not depend on it.
    [[nodiscard]] bool replaying() const noexcept { return context_->replaying; }

    /// How many seats there are, taken or not. Who is in the match is the game's own state: spawn an entity
    /// or set a flag on joined(), and undo that on left().
    [[nodiscard]] int max_players() const noexcept { return context_->players; }

    /// The player's input: the real one if it is known, and otherwise a prediction. A seat that nobody has
    /// gives the type's default.
    template <class T> [[nodiscard]] const T& input(Player player) const {
        return *static_cast<const T*>(input_in(context_->used.values, player, type_key<T>));
    }

    /// The player's input in the frame before, to tell a press from a hold.
    template <class T> [[nodiscard]] const T& previous_input(Player player) const {
        return *static_cast<const T*>(input_in(context_->used.previous_values, player, type_key<T>));
    }

    /// Whether the authority had to guess the input, because the real one came too late.
    [[nodiscard]] bool guessed(Player player) const { return of(player).marks.guessed; }

    /// Whether the player takes the seat in this frame.
    [[nodiscard]] bool joined(Player player) const { return of(player).marks.joined; }
    /// Whether the player gives the seat up in this frame. If joined() too, another takes it: handle the
    /// leave first.
    [[nodiscard]] bool left(Player player) const { return of(player).marks.left; }

    /// What came with the player's join in this frame, or else the type's default.
    template <class T> [[nodiscard]] T join_data(Player player) const {
        return *static_cast<const T*>(join_data(player, type_key<T>));
    }

    /// Calls f(const T&) for each of this frame's commands of that type, in their order.
    template <class T, class F> void each_command(F&& f) const {
        visit_commands(type_key<T>, [&](const void* command) { f(T(*static_cast<const T*>(command))); });
    }

    /// Reports something to be seen or heard. The type and `key` tell it from others near it in time, so that
    /// it is still one effect however often the frame is replayed.
    template <class T> void emit(std::uint64_t key, const T& effect) const {
        emit(key, type_key<T>, &effect);
    }

    /// The same, keyed by the entity that it happened to.
    template <class T> void emit(Entity key, const T& effect) const { emit(key.id(), effect); }

    /// This timeline's own T: see Game::local().
    template <class T> [[nodiscard]] T& local() const { return *static_cast<T*>(local(type_key<T>)); }

    /// The entity's T as the player saw it when giving this frame's input, but at least one frame and at most
    /// GameOptions::max_view_lag frames ago. Nothing if the entity lacked one then.
    template <class T> [[nodiscard]] std::optional<Seen<T>> as_seen_by(Player player, Entity entity) const {
        const Seen<const void*> seen = as_seen_by(player, entity, type_key<T>);
        if (seen.from == nullptr) return std::nullopt;
        return Seen<T>{*static_cast<const T*>(seen.from), *static_cast<const T*>(seen.to), seen.fraction};
    }

    /// @name Untyped forms
    /// For code that knows a type by its key. A command or join data is valid until the next is asked for.
    /// @{
    [[nodiscard]] const void* input(Player player, const TypeKey& type) const {
        return input_in(context_->used.values, player, type);
    }
    [[nodiscard]] const void* join_data(Player player, const TypeKey& type) const;
    /// Calls f(const void*).
    template <class F> void each_command(const TypeKey& type, F&& f) const {
        visit_commands(type, [&](const void* command) { f(command); });
    }
    void emit(std::uint64_t key, const TypeKey& type, const void* effect) const;
    [[nodiscard]] void* local(const TypeKey& type) const;
    [[nodiscard]] Seen<const void*> as_seen_by(Player player, Entity entity, const TypeKey& type) const;
    /// @}

private:
    friend class WatchStep;

    explicit Step(const detail::FrameContext& context) noexcept : context_(&context) {}

    [[nodiscard]] std::size_t index_of(Player player) const {
        if (player < 0 || player >= max_players()) fail_player(player);
        return static_cast<std::size_t>(player);
    }

    [[nodiscard]] const detail::UsedInput& of(Player player) const {
        return context_->used.players[index_of(player)];
    }

    [[nodiscard]] const void* input_in(const std::byte* values, Player player, const TypeKey& type) const {
        if (context_->input_type->key != type) detail::fail_input_type(type);
        return values + index_of(player) * context_->input_type->size;
    }

    void visit_commands(const TypeKey& type, detail::FunctionRef<void(const void*)> visit) const;
    [[noreturn]] void fail_player(Player player) const;

    const detail::FrameContext* context_;
};

/// A Step as a read-only system sees it. That may also know what differs from machine to machine.
class WatchStep : public Step {
public:
    /// Whether the player's input is still this machine's own prediction.
    [[nodiscard]] bool predicted(Player player) const { return of(player).predicted; }

private:
    friend class detail::Simulation;

    explicit WatchStep(const detail::FrameContext& context) noexcept : Step(context) {}
};

} // namespace timewarp
