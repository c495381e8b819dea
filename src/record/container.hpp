#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/codec/detail/bits.hpp>
#include <timewarp/codec/encoded.hpp>

#include <optional>
#include <string>
#include <string_view>

/// The outside of recordings and saved worlds: a signature, a format number, and checked records.
/// docs/recordings.md is the specification. What a released format means never changes.
namespace timewarp::detail {

enum class FileKind : std::uint8_t { recording, saved_world };

/// A reader passes over an unknown kind from `first_note` on, and refuses the file for one before it.
enum class RecordKind : std::uint8_t {
    header = 1,
    keyframe = 2,
    frame = 3,
    pending_edits = 4,
    end = 5,
    first_note = 128,
    rollback = first_note,
    traffic = 129,
    desync = 130,
};

inline constexpr std::size_t prefix_bytes = 10;
inline constexpr std::size_t max_record_bytes = (std::size_t{1} << 28) - 1;

void append_prefix(Bytes& out, FileKind kind);

/// The format number, if the bytes start as such a file does and this build can read it.
[[nodiscard]] Result<int> read_prefix(ByteView file, FileKind kind);

/// Makes records one at a time, in memory that it keeps.
class RecordMaker {
public:
    /// The record of what `fill(BitWriter&)` writes, valid until the next. Empty if that is over a limit.
    template <class Fill> [[nodiscard]] ByteView make(RecordKind kind, const Fill& fill) {
        payload_.clear();
        BitWriter out(payload_);
        out.set_limit(max_record_bytes);
        fill(out);
        return seal(kind, out);
    }

private:
    [[nodiscard]] ByteView seal(RecordKind kind, BitWriter& payload);

    Bytes payload_;
    Bytes record_;
};

inline void append(Bytes& out, ByteView bytes) {
    out.insert(out.end(), bytes.begin(), bytes.end());
}

struct Record {
    RecordKind kind;
    ByteView payload;

    [[nodiscard]] bool known_or_skippable() const noexcept {
        return kind <= RecordKind::end || kind >= RecordKind::first_note;
    }
};

/// Why a file with such a record is refused.
[[nodiscard]] std::string unknown_kind(const Record& record);

/// Steps through the records of a file.
class RecordReader {
public:
    explicit RecordReader(ByteView file, std::size_t offset = prefix_bytes) noexcept
        : file_(file), offset_(offset) {}

    /// Nothing where no whole, sound record follows.
    [[nodiscard]] std::optional<Record> next() noexcept;

    /// Where the next record starts.
    [[nodiscard]] std::size_t offset() const noexcept { return offset_; }
    /// Once next() has given nothing: whether the bytes there are wrong, rather than missing.
    [[nodiscard]] bool damaged() const noexcept { return damaged_; }

private:
    ByteView file_;
    std::size_t offset_;
    bool damaged_ = false;
};

/// A length and that many bytes. A length beyond the reader's end refuses it.
void put_counted(BitWriter& out, ByteView bytes);
[[nodiscard]] ByteView get_counted(BitReader& in, Bytes& scratch);
void put_string(BitWriter& out, std::string_view text);
[[nodiscard]] std::string get_string(BitReader& in);

} // namespace timewarp::detail
