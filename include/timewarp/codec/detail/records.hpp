#pragma once

#include <timewarp/codec/bytes.hpp>

#include <cstddef>
#include <vector>

namespace timewarp::detail {

/// A list of small structs, each with an encoded value, whose bytes lie together in one buffer. Clearing it
/// keeps the memory.
template <class Head> class Records {
public:
    struct Record : Head {
        std::size_t offset;
        std::size_t size;
    };

    Records() {
        records_.reserve(4);
        bytes_.reserve(64);
    }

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
