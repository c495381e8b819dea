#include "session/mailbox.hpp"

namespace timewarp::detail {

Mailbox::Mailbox(const Rules& rules) : types_(&rules.messages) {
    for (const NamedType& type : types_->all()) coders_.emplace_back(type.info, type.name);
}

Status Mailbox::send(Link* link, const TypeKey& type, const void* message) {
    const std::uint16_t index = types_->index_of(type);
    const std::optional<ByteView> bytes = coders_[index].encode_within(max_message_bytes, message);
    if (!bytes) return Status::too_large;
    if (coders_[index].decode(*bytes) == nullptr) {
        fail("the message \"", types_->all()[index].name, "\" holds a NaN or an infinity. Make it finite.");
    }
    if (link == nullptr) return Status::not_connected;
    return link->send(Lane::prompt, Note::message, [&](BitWriter& out) {
        out.put_varint(index);
        put_blob(out, *bytes);
    });
}

bool Mailbox::read(BitReader& in, ClientId from, EventQueue<Message>& inbox) {
    const Frame index = get_count(in, std::ssize(coders_) - 1);
    Message message{.from = from};
    get_blob(in, message.value, max_message_bytes);
    if (!in.at_end() || coders_[index].decode(message.value.bytes()) == nullptr) return false;
    message.type = types_->all()[index].info.key;
    inbox.add(std::move(message));
    return true;
}

} // namespace timewarp::detail
