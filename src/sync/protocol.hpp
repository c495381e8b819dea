#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/codec/encoded.hpp>

#include <optional>
#include <string>
#include <string_view>

/// The limits of the protocol, and the small fields that all its parts share.
namespace timewarp::detail {

inline constexpr std::uint16_t protocol_version = 1;

inline constexpr std::size_t max_input_bytes = 256;
inline constexpr std::size_t max_join_data_bytes = 512;
inline constexpr std::size_t max_config_bytes = 64 << 10;
inline constexpr std::size_t max_text_bytes = 512;
/// The least Host::max_payload() that holds every packet that cannot be cut.
inline constexpr std::size_t least_payload_bytes = 640;
inline constexpr int max_local_players = 8;

/// How far both ends remember inputs and baselines, and how far past the server an input may be.
[[nodiscard]] constexpr Frame history_frames(int tick_rate) noexcept {
    return tick_rate < 16 ? 32 : Frame{2} * tick_rate;
}

/// What came of reading a part of a packet. Only one that is sound throughout is acknowledged.
enum class Reading : std::uint8_t {
    sound,
    stale, ///< It came too late to be understood, which is nobody's fault.
    malformed,
};

/// Every packet starts with a bit that says whether the sender's protocol version follows. That stays so in
/// all versions to come.
void put_version(BitWriter& out, bool stated);
[[nodiscard]] std::optional<std::uint16_t> get_version(BitReader& in);
/// One line that says that `other`, such as "the server", speaks `version`.
[[nodiscard]] std::string describe_versions(std::uint16_t version, std::string_view other);

/// What a reliable message is, in its first field.
enum class Note : std::uint8_t { message, farewell, terms, welcome, entities, frames, hashes, repair };
void put_note(BitWriter& out, Note note);
[[nodiscard]] Note get_note(BitReader& in);

/// A client's time in a lean match falls into stints, counted from 0, that are lean and state replication by
/// turns.
[[nodiscard]] constexpr bool is_lean_stint(Frame stint) noexcept {
    return stint % 2 == 0;
}
inline constexpr unsigned checksum_bits = 64;

/// The low bits of a frame, which a reader takes for the frame nearest to one that it knows.
inline constexpr unsigned short_frame_bits = 15;
void put_short_frame(BitWriter& out, Frame frame);
[[nodiscard]] Frame get_short_frame(BitReader& in, Frame near);

/// A whole frame number. The reader is refused if it is out of range.
void put_frame(BitWriter& out, Frame frame);
[[nodiscard]] Frame get_frame(BitReader& in);

/// A count from 0 to `most`.
[[nodiscard]] inline Frame get_count(BitReader& in, Frame most) noexcept {
    if (most < 0) in.refuse();
    return static_cast<Frame>(in.get_varint(static_cast<std::uint64_t>(most)));
}

/// A size and that many bytes. The reader is refused, before any allocation, if they are over `most` or not
/// there.
void put_blob(BitWriter& out, ByteView bytes);
void get_blob(BitReader& in, Encoded& blob, std::size_t most = SIZE_MAX);

/// A blob of UTF-8, cut to max_text_bytes between two characters. Control characters are read as spaces.
void put_text(BitWriter& out, std::string_view text);
[[nodiscard]] std::string get_text(BitReader& in);

} // namespace timewarp::detail
