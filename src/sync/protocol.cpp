#include "sync/protocol.hpp"

#include <algorithm>
#include <array>

namespace timewarp::detail {

void put_version(BitWriter& out, bool stated) {
    out.put_bool(stated);
    if (stated) out.put(protocol_version, 16);
}

std::optional<std::uint16_t> get_version(BitReader& in) {
    if (!in.get_bool()) return std::nullopt;
    const auto version = static_cast<std::uint16_t>(in.get(16));
    return in.ok() ? std::optional(version) : std::nullopt;
}

std::string describe_versions(std::uint16_t version, std::string_view other) {
    std::string text(other);
    text.append(" speaks version ")
        .append(std::to_string(version))
        .append(" of the protocol, and this build version ");
    return text.append(std::to_string(protocol_version));
}

void put_note(BitWriter& out, Note note) {
    out.put_varint(static_cast<std::uint64_t>(note));
}

Note get_note(BitReader& in) {
    return static_cast<Note>(in.get_varint(static_cast<std::uint64_t>(Note::repair)));
}

void put_short_frame(BitWriter& out, Frame frame) {
    out.put(frame, short_frame_bits);
}

Frame get_short_frame(BitReader& in, Frame near) {
    return near + sign_extend(in.get(short_frame_bits) - near, short_frame_bits);
}

void put_frame(BitWriter& out, Frame frame) {
    out.put_varint(frame);
}

Frame get_frame(BitReader& in) {
    const Frame frame = get_count(in, INT64_MAX);
    if (frame_in_range(frame)) return frame;
    in.refuse();
    return 0;
}

void put_blob(BitWriter& out, ByteView bytes) {
    out.put_varint(bytes.size());
    out.put_bytes(bytes);
}

void get_blob(BitReader& in, Encoded& blob, std::size_t most) {
    const auto size = static_cast<std::size_t>(in.get_varint(std::min(most, in.bits_left() / 8)));
    std::array<std::byte, 256> small;
    Bytes large(size > small.size() ? size : 0);
    const std::span<std::byte> bytes = large.empty() ? std::span(small).first(size) : std::span(large);
    in.get_bytes(bytes);
    blob.assign(bytes);
}

void put_text(BitWriter& out, std::string_view text) {
    std::size_t size = std::min(text.size(), max_text_bytes);
    while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
    put_blob(out, std::as_bytes(std::span(text).first(size)));
}

std::string get_text(BitReader& in) {
    Encoded blob;
    get_blob(in, blob, max_text_bytes);
    std::string text;
    for (const std::byte byte : blob.bytes()) {
        const auto code = std::to_integer<unsigned char>(byte);
        text.push_back(code < 0x20 || code == 0x7f ? ' ' : static_cast<char>(code));
    }
    return text;
}

} // namespace timewarp::detail
