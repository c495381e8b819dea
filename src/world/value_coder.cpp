#include "world/value_coder.hpp"

#include "world/room.hpp"

#include <timewarp/base/fail.hpp>

namespace timewarp::detail {

ValueCoder::ValueCoder(const TypeInfo& type, std::string_view name) : value_(type), name_(name) {
    // Or a rare type would allocate when it first turns up, however late.
    if (!cheap(type, 1)) return;
    value_.reserve(1);
    if (2 * type.size > small_.size()) bytes_.reserve(4 * type.size);
}

ByteView ValueCoder::encode(const void* value, Precision precision) {
    bytes_.clear();
    BitWriter out(small_, bytes_);
    write(out, value, precision);
    return out.finish();
}

std::optional<ByteView> ValueCoder::encode_within(std::size_t limit, const void* value, Precision precision) {
    bytes_.clear();
    BitWriter out(small_, bytes_);
    out.set_limit(limit);
    write(out, value, precision);
    return out.overfull() ? std::nullopt : std::optional(out.finish());
}

inline void ValueCoder::write(BitWriter& out, const void* value, Precision precision) const {
    out.set_precision(precision);
    value_.type().codec->encode(value, out);
    if (!out.ok()) {
        fail("a \"", name_,
             "\" cannot be encoded: it is over the limits of size or nesting. Make it smaller.");
    }
}

void* ValueCoder::default_value() {
    const TypeInfo& type = value_.type();
    if (type.trivially_copyable && value_.size() == 1) {
        type.lifetime->construct(value_.data(), 1, type.size);
        return value_.data();
    }
    value_.clear();
    return value_.append_default();
}

const void* ValueCoder::rounded(const void* value) {
    value_.assign(value, 1);
    value_.type().codec->round(value_.data());
    return value_.data();
}

void* ValueCoder::decode(ByteView bytes, Precision precision, Floats floats) {
    void* value = default_value();
    BitReader in(bytes, floats);
    in.set_precision(precision);
    return value_.type().codec->decode(value, in) && in.at_end() ? value : nullptr;
}

void* ValueCoder::decode_over(const void* held, ByteView bytes) {
    value_.assign(held, 1);
    const ByteView memory(static_cast<const std::byte*>(value_.data()), value_.type().size);
    BitReader in(bytes, Floats::finite);
    in.set_precision(Precision::bounded);
    in.trust(&memory);
    return value_.type().codec->decode(value_.data(), in) && in.at_end() ? value_.data() : nullptr;
}

} // namespace timewarp::detail
