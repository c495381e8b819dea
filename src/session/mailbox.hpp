#pragma once

#include "session/event_queue.hpp"
#include "sync/link.hpp"
#include "sync/transcoder.hpp"

#include <timewarp/game/detail/rules.hpp>
#include <timewarp/session/messages.hpp>

namespace timewarp::detail {

/// Sends and receives a game's typed messages. The rules must outlive it.
class Mailbox {
public:
    explicit Mailbox(const Rules& rules);

    /// `link` is null if there is no connection. An unregistered type, or a number that is not finite, is
    /// misuse.
    [[nodiscard]] Status send(Link* link, const TypeKey& type, const void* message);

    /// Adds the body of a Note::message to `inbox`. False if it is not one of the game's messages.
    [[nodiscard]] bool read(BitReader& in, ClientId from, EventQueue<Message>& inbox);

private:
    const NamedTypes* types_;
    std::vector<Transcoder> coders_;
};

} // namespace timewarp::detail
