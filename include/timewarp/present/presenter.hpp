#pragma once

#include <timewarp/base/detail/empty_braces.hpp>
#include <timewarp/base/detail/function_ref.hpp>
#include <timewarp/base/detail/owned.hpp>
#include <timewarp/codec/encode.hpp>
#include <timewarp/present/effect.hpp>
#include <timewarp/present/smoothed.hpp>
#include <timewarp/world/type_key.hpp>

#include <functional>
#include <span>

namespace timewarp {

class Timeline;
class World;

/// By default everything is drawn from the prediction.
struct PresenterOptions {
    /// Whether an entity is drawn from confirmed states a little in the past, instead of from the prediction.
    /// It is asked of each living entity at each update, and a change of mind is smoothed.
    std::function<bool(const World&, Entity)> from_confirmed{};
    /// How far those entities stay behind the newest confirmed frame. It should cover the time between two
    /// snapshots, their jitter and a lost one. The timeline's window must reach back as far.
    Duration confirmed_delay = std::chrono::milliseconds(60);
};

/// Turns a timeline into what the player sees and hears: values between frames with corrections smoothed
/// away, the entities that came and went, and effects that start once however often they are replayed.
///
/// It only reads the timeline. Call update() once for each frame that is drawn, after the timeline has moved;
/// all else reports on that call. Once warm, it allocates only for an effect of more than 48 bytes.
class Presenter {
public:
    explicit Presenter(PresenterOptions options = {});
    /// Lets `Presenter({})` mean the default options.
    explicit Presenter(detail::EmptyBraces) : Presenter() {}
    Presenter(Presenter&& other) noexcept;
    Presenter& operator=(Presenter&& other) noexcept;
    ~Presenter();

    /// @name Choosing what to present
    /// A type that the game has not registered is Misuse at the next update().
    /// @{

    /// Interpolates and smooths a member of a component: `smooth(&Body::position)`. See Coordinates.
    template <class Component, class T>
    Smoothed<T> smooth(T Component::* member, SmoothingOptions options = {}) {
        return smooth<Component>([member](const Component& component) { return component.*member; }, options);
    }

    /// Likewise for a whole component, such as a `Position` with an `x` and a `y`. Other members are drawn as
    /// their defaults.
    template <class Component> Smoothed<Component> smooth(SmoothingOptions options = {}) {
        return smooth<Component>([](const Component& component) { return component; }, options);
    }

    /// Likewise for what `get(const Component&)` returns.
    template <class Component, std::invocable<const Component&> Get>
        requires(!std::is_member_object_pointer_v<Get>)
    auto smooth(Get get, SmoothingOptions options = {}) {
        using T = std::remove_cvref_t<std::invoke_result_t<Get, const Component&>>;
        if (options.geometry == Geometry::automatic && Coordinates<T>::quaternion) {
            options.geometry = Geometry::rotation;
        }
        const auto read = [get](const void* component) {
            return detail::to_numbers<T>(std::invoke(get, *static_cast<const Component*>(component)));
        };
        return Smoothed<T>(add_track(type_key<Component>, read, detail::coordinate_count<T>, options));
    }

    /// Has `appeared<T>()` and `vanished<T>()` report on a component. Entities as such are always tracked.
    template <class T> void track() { track(type_key<T>); }

    /// @}
    /// @name Updating
    /// @{

    /// `fraction` is how far the display stands from the frame before timeline.frame() to that one, from 0
    /// to 1. Offsets decay by `now`, so to play slowly or fast, pass the time as the playback counts it.
    void update(const Timeline& timeline, Time now, double fraction);

    /// The same for a session, after its own update. Nothing happens while it has no timeline.
    template <class Session> void update(const Session& session, Time now) {
        if constexpr (requires { session.has_timeline(); }) {
            if (!session.has_timeline()) return;
        }
        update(session.timeline(), now, session.fraction());
    }

    /// Leaves the last timeline, whose entities vanish and whose open effects are cancelled, for this one.
    /// update() does so itself; call it sooner to hear the effects of the frames before the first update.
    void follow(const Timeline& timeline);

    /// @}
    /// @name What the last update found
    /// @{

    /// The entities that came since the update before, in ascending id, valid until the next. One that a
    /// rollback killed and revived in between is neither here nor among the vanished().
    [[nodiscard]] std::span<const Entity> appeared() const noexcept;
    /// Likewise, those that went. Take these first: after a change of timeline, an id can be in both lists.
    [[nodiscard]] std::span<const Entity> vanished() const noexcept;

    /// Likewise, those that gained a T, with their life or within it. Misuse without `track<T>()`.
    template <class T> [[nodiscard]] std::span<const Entity> appeared() const {
        return appeared(type_key<T>);
    }
    /// Likewise, those that lost a T.
    template <class T> [[nodiscard]] std::span<const Entity> vanished() const {
        return vanished(type_key<T>);
    }

    /// Calls `f(const Effect<T>&)` for each start, confirmation and cancellation, in the order of their
    /// frames.
    template <class T, class F> void each_effect(F&& f) const {
        visit_effects(type_key<T>, [&](const Effect<ByteView>& news) {
            if (std::optional<T> value = decode<T>(news.value)) {
                f(Effect<T>{news.phase, news.id, news.key, news.frame, std::move(*value)});
            }
        });
    }

    /// The entity's component in the state that it is drawn from, or null. Ask, and use the answer, before
    /// the timeline next changes.
    template <class T> [[nodiscard]] const T* find(Entity entity) const {
        return static_cast<const T*>(find(entity, type_key<T>));
    }

    /// The moment, in frames, at which predicted entities are drawn.
    [[nodiscard]] double predicted_time() const noexcept;

    /// The moment, in frames, at which the others are drawn: what the player sees, for lag compensation.
    [[nodiscard]] double confirmed_time() const noexcept;

    /// @}
    /// @name Untyped forms
    /// For code that knows a type by its key. An effect's value is its encoding.
    /// @{
    Smoothed<std::array<double, 4>> smooth(const TypeKey& type,
                                           std::function<std::array<double, 4>(const void* component)> get,
                                           SmoothingOptions options = {});
    void track(const TypeKey& type);
    [[nodiscard]] std::span<const Entity> appeared(const TypeKey& type) const;
    [[nodiscard]] std::span<const Entity> vanished(const TypeKey& type) const;
    /// Calls `f(const Effect<ByteView>&)`.
    template <class F> void each_effect(const TypeKey& type, F&& f) const {
        visit_effects(type, [&](const Effect<ByteView>& news) { f(news); });
    }
    [[nodiscard]] const void* find(Entity entity, const TypeKey& type) const;
    /// @}

private:
    class Impl;

    [[nodiscard]] detail::Track& add_track(const TypeKey& type,
                                           std::function<detail::Numbers(const void*)> read,
                                           std::size_t coordinates, const SmoothingOptions& options);

    void visit_effects(const TypeKey& type, detail::FunctionRef<void(const Effect<ByteView>&)> visit) const;

    detail::Owned<Impl> impl_;
};

} // namespace timewarp
