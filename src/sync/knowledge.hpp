#pragma once

#include "net/acknowledger.hpp"
#include "sync/entity_versions.hpp"

#include <vector>

namespace timewarp::detail {

/// What the server is sure that one client knows of each entity, and what is on its way there.
class Knowledge {
public:
    /// An entity that the client may see.
    struct Entry {
        Entity entity;
        bool visible = false;
        bool sent = false; ///< The client may have heard of it.
        /// Its record is in a reliable message, and no other is sent until that has come.
        bool in_bulk = false;
        Frame since = 0;    ///< When it last came into sight.
        Frame acked = -1;   ///< The latest frame since then whose record the client has.
        float priority = 0; ///< Gathered since it was last sent.
    };

    /// An entity that the client may think alive, and is not to.
    struct Departure {
        Entity entity;
        Frame since = 0;
        float priority = 0;
        bool acked = false;
        /// A record that is still on its way would revive it, so it is repeated until then.
        bool in_bulk = false;
    };

    Knowledge();

    /// Says what a handle stands for at `frame`: an entity that the client may see, or nothing.
    void show(Handle handle, std::optional<Entity> entity, Frame frame);
    /// Forgets the departures that the client knows of, and packets too old to give a baseline.
    void tidy(Frame horizon);

    /// By handle.
    [[nodiscard]] std::vector<Entry>& entries() noexcept { return entries_; }
    /// Ascending.
    [[nodiscard]] std::vector<Departure>& departures() noexcept { return departures_; }
    /// The latest frame of which the client has acknowledged any record, or -1.
    [[nodiscard]] Frame newest_acked() const noexcept { return newest_acked_; }

    void on_sent(Sequence sequence, Frame frame, Entity entity, std::optional<Handle> handle);
    void on_ack(Sequence sequence);
    /// These entities' records have gone into a reliable message.
    void on_bulk_sent(std::span<const Handle> handles);
    /// The message with the records of `frame` has arrived, as is learnt at `present`.
    void on_bulk_ack(Frame frame, Frame present);

private:
    struct Sent {
        Sequence sequence;
        Frame frame;
        Entity entity;
        std::optional<Handle> handle; ///< Nothing for a departure.
    };

    [[nodiscard]] std::vector<Departure>::iterator departure_place(Entity entity);

    std::vector<Entry> entries_;
    std::vector<Departure> departures_;
    std::vector<Sent> sent_;      ///< In the order of sending.
    std::vector<Entity> in_bulk_; ///< Ascending.
    Frame newest_acked_ = -1;
};

} // namespace timewarp::detail
