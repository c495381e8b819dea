#include "record/container.hpp"

#include <timewarp/codec/detail/hash.hpp>
#include <timewarp/record/recording.hpp>

#include <algorithm>
#include <array>

namespace timewarp::detail {
namespace {

constexpr std::size_t check_bytes = 4;
constexpr std::size_t max_length_bytes = 4;

/// The line endings show whether the file went through a tool that took it for text.
constexpr std::array<std::string_view, 2> signatures{"\x89TWR\r\n\x1a\n", "\x89TWW\r\n\x1a\n"};
constexpr std::array<std::string_view, 2> names{"recording", "saved world"};

void append_number(Bytes& out, std::uint64_t number, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes; ++i) out.push_back(static_cast<std::byte>(number >> (8 * i)));
}

std::uint64_t number_in(ByteView bytes) noexcept {
    return BitReader(bytes).get(static_cast<unsigned>(8 * bytes.size()));
}

std::uint64_t check_of(ByteView bytes) noexcept {
    return low_bits(hash_bytes(bytes), 8 * check_bytes);
}

bool ends_with_end_record(ByteView bytes) noexcept {
    constexpr std::array empty_end{static_cast<std::byte>(RecordKind::end), std::byte{0}};
    constexpr std::size_t size = empty_end.size() + check_bytes;
    return bytes.size() > size && std::ranges::equal(bytes.last(size).first(empty_end.size()), empty_end) &&
           number_in(bytes.last(check_bytes)) == check_of(empty_end);
}

/// Why bytes that lack the signature are refused.
std::string not_signed(std::string_view start, std::size_t kind) {
    const std::string name(names[kind]);
    if (start.empty()) return "it is empty";
    if (start.starts_with(signatures[1 - kind]))
        return "it is a " + std::string(names[1 - kind]) + ", not a " + name;
    if (signatures[kind].starts_with(start.substr(0, signatures[kind].size())))
        return "it is cut short at its start";
    if (start.find(signatures[kind].substr(1, 3)) != start.npos) {
        return "it was changed by a tool that took it for text. Copy it again as a binary file";
    }
    if (start.starts_with("\x1f\x8b") || start.starts_with("PK\x03\x04"))
        return "it is compressed. Unpack it first";
    return "it is not a timewarp " + name;
}

} // namespace

void append_prefix(Bytes& out, FileKind kind) {
    append(out, std::as_bytes(std::span(signatures[static_cast<std::size_t>(kind)])));
    append_number(out, recording_format, 2);
}

Result<int> read_prefix(ByteView file, FileKind kind) {
    const std::string_view signature = signatures[static_cast<std::size_t>(kind)];
    const std::string_view start(reinterpret_cast<const char*>(file.data()),
                                 std::min(file.size(), prefix_bytes));
    if (start.size() < prefix_bytes || !start.starts_with(signature)) {
        return Failure{not_signed(start, static_cast<std::size_t>(kind))};
    }
    const auto format = static_cast<int>(number_in(file.subspan(signature.size(), 2)));
    if (format == 0) return Failure{"its format number is damaged"};
    if (format > recording_format) {
        return Failure{"it is of format " + std::to_string(format) + ", and this build reads up to format " +
                       std::to_string(recording_format) + ". Open it with a newer timewarp"};
    }
    return format;
}

ByteView RecordMaker::seal(RecordKind kind, BitWriter& payload) {
    if (!payload.ok() || payload.overfull()) return {};
    const ByteView bytes = payload.finish();
    record_.assign(1, static_cast<std::byte>(kind));
    std::size_t length = bytes.size();
    for (; length >= 0x80; length >>= 7) append_number(record_, length | 0x80, 1);
    append_number(record_, length, 1);
    append(record_, bytes);
    append_number(record_, check_of(record_), check_bytes);
    return record_;
}

std::string unknown_kind(const Record& record) {
    return "it has a record of kind " + std::to_string(static_cast<int>(record.kind)) +
           ", from a newer format than this build reads. Open it with a newer timewarp";
}

std::optional<Record> RecordReader::next() noexcept {
    const ByteView rest = file_.subspan(offset_);
    std::size_t start = 1;
    std::size_t length = 0;
    for (bool more = true; more; ++start) {
        damaged_ = start > max_length_bytes;
        if (damaged_ || start >= rest.size()) return std::nullopt;
        const auto byte = std::to_integer<std::size_t>(rest[start]);
        length |= (byte & 0x7F) << (7 * (start - 1));
        more = byte >= 0x80;
    }
    const std::size_t end = start + length;
    if (end + check_bytes > rest.size()) {
        damaged_ = ends_with_end_record(rest); // Then nothing is missing, and it is the length that is wrong.
        return std::nullopt;
    }
    if (rest[0] == std::byte{0} || check_of(rest.first(end)) != number_in(rest.subspan(end, check_bytes))) {
        // After a loss of power, some file systems leave zeros where the last writes should be.
        damaged_ = std::ranges::any_of(rest.subspan(end + check_bytes - 1),
                                       [](std::byte b) { return b != std::byte{0}; });
        return std::nullopt;
    }
    offset_ += end + check_bytes;
    return Record{static_cast<RecordKind>(rest[0]), rest.subspan(start, length)};
}

void put_counted(BitWriter& out, ByteView bytes) {
    out.put_varint(bytes.size());
    out.put_bytes(bytes);
}

ByteView get_counted(BitReader& in, Bytes& scratch) {
    scratch.resize(in.get_varint(in.bits_left() / 8));
    in.get_bytes(scratch);
    return scratch;
}

void put_string(BitWriter& out, std::string_view text) {
    put_counted(out, std::as_bytes(std::span(text)));
}

std::string get_string(BitReader& in) {
    std::string text(in.get_varint(in.bits_left() / 8), '\0');
    in.get_bytes(std::as_writable_bytes(std::span(text)));
    return text;
}

} // namespace timewarp::detail
