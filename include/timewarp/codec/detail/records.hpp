#pragma once

#include <timewarp/codec/bytes.hpp>

#include <cstddef>
#include <vector>

namespace timewarp::detail {

/// A list of small structs, each with an encoded value, whose bytes lie together in one buffer. Clearing it
/// keeps the memory, and a copy starts with as much room.
template <class Head> class Records {
public:
    struct Record : Head {
        std::size_t offset;
        std::size_t size;
    };

    Records() : Records(8) {}

    /// With room for `count` records whose values are small.
    explicit Records(std::size_t count) {
        records_.reserve(count);
        bytes_.reserve(16 * count);
    }

    Records(const Records& other) {
        records_.reserve(other.records_.capacity());
        bytes_.reserve(other.bytes_.capacity());
        *this = other;
    }
    Records(Records&&) noexcept = default;
    Records& operator=(const Records&) = default;
    Records& operator=(Records&&) noexcept = default;
    ~Records() = default;

    void add(const Head& head, ByteView value) {
        const std::size_t offset = bytes_.size();
        bytes_.insert(bytes_.end(), value.begin(), value.end());
        records_.push_back({head, offset, value.size()});
    }

    [[nodiscard]] ByteView value(const Record& record) const noexcept {
        return ByteView(bytes_).subspan(record.offset, record.size);
    }

    /// The records may be reordered or erased.
    [[nodiscard]] std::vector<Record>& all() noexcept { return records_; }
    [[nodiscard]] const std::vector<Record>& all() const noexcept { return records_; }

    void clear() noexcept {
        records_.clear();
        bytes_.clear();
    }

private:
    std::vector<Record> records_;
    Bytes bytes_;
};

} // namespace timewarp::detail
