#include "session/client_core.hpp"

// The part of a Client that reads what the server sends.

namespace timewarp {

using detail::Note;
using detail::Reading;

void Client::Impl::take_host_event(const HostEvent& event) {
    if (state_ == ClientState::ended) return;
    if (event.kind == HostEvent::Kind::connected) {
        connection_.emplace(*host_, the_server, now_, options_.interrupted_after);
    } else if (event.kind == HostEvent::Kind::payload) {
        if (connection_) receive(event.bytes);
    } else if (event.reason == DisconnectReason::closed_there) {
        end(EndReason::server_closed, "the server closed the connection");
    } else {
        end(event.reason == DisconnectReason::server_full   ? EndReason::full
            : event.reason == DisconnectReason::closed_here ? EndReason::left
                                                            : EndReason::connection_lost,
            std::string(describe(event.reason)));
    }
}

void Client::Impl::receive(ByteView packet) {
    detail::BitReader in(packet, detail::Floats::finite);
    const std::optional<std::uint16_t> version = detail::get_version(in);
    if (version && version != detail::protocol_version && state_ == ClientState::connecting) {
        return end(EndReason::protocol_differs, detail::describe_versions(*version, "the server"));
    }
    connection_->receive(in, now_, [&] { return version ? Reading::malformed : read_body(in); });

    if (connection_->broken()) {
        return end(EndReason::limit_broken,
                   "the server sent a packet that breaks a limit, or is not the game's");
    }
    const bool lawful = connection_->link.receive([&](Note note, detail::BitReader& body) {
        return state_ == ClientState::ended || read_note(note, body);
    });
    if (!lawful) end(EndReason::limit_broken, "the server sent " + connection_->unlawful_notes());
}

Reading Client::Impl::read_body(detail::BitReader& in) {
    detail::Link& link = connection_->link;
    if (!link.prompt.read(in)) return Reading::malformed;
    if (!in.get_bool()) return link.bulk.read(in) && in.at_end() ? Reading::sound : Reading::malformed;
    detail::ClientMatch* match = match_named(in);
    return match != nullptr ? match->read_packet(in, now_) : in.ok() ? Reading::stale : Reading::malformed;
}

detail::ClientMatch* Client::Impl::match_named(detail::BitReader& in) {
    const Frame number = detail::get_frame(in);
    const bool lean = in.get_bool();
    if (match_ && number == match_->number() && lean != match_->lean()) in.refuse();
    if (!in.ok() || (match_ && number < match_->number())) return nullptr;
    if (!match_ || number > match_->number()) {
        if (!connection_->count_match(now_)) {
            end(EndReason::limit_broken, "the server started more than 100 matches in a second");
            return nullptr;
        }
        drop_match();
        match_ = std::make_unique<detail::ClientMatch>(setting_->game, options_, number, lean);
        state_ = ClientState::loading;
    }
    return match_.get();
}

bool Client::Impl::read_note(Note note, detail::BitReader& in) {
    if (note == Note::message)
        return connection_->count_message() && setting_->mailbox.read(in, the_server, messages_);
    if (note == Note::terms) return read_terms(in);
    if (note == Note::farewell) return read_farewell(in);
    detail::ClientMatch* match = match_named(in);
    return match != nullptr ? match->read_note(note, in, now_) : in.ok();
}

bool Client::Impl::read_terms(detail::BitReader& in) {
    const GameOptions terms = detail::read_terms(in, setting_->rules->options);
    if (!in.at_end() || !std::exchange(adaptable_, false) || state_ != ClientState::connecting) return false;
    setting_ = std::make_unique<Setting>(options_.game_for(terms));
    return true;
}

bool Client::Impl::read_farewell(detail::BitReader& in) {
    detail::Farewell farewell = detail::Farewell::read(in);
    const auto reason = static_cast<EndReason>(farewell.reason);
    if (!in.at_end() || reason < EndReason::kicked || reason > EndReason::limit_broken) return false;
    if (reason == EndReason::game_differs) {
        farewell.text = detail::describe_difference(setting_->traits, farewell.traits, "the server");
    }
    end(reason, std::move(farewell.text));
    return true;
}

} // namespace timewarp
