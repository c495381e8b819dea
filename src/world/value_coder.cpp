#include "world/value_coder.hpp"

#include <timewarp/base/fail.hpp>

namespace timewarp::detail {

ByteView ValueCoder::encode(const void* value, Precision precision) {
    bytes_.clear();
    BitWriter out(bytes_);
    out.set_precision(precision);
    value_.type().codec->encode(value, out);
    if (!out.ok()) {
        fail("a \"", name_, "\" cannot be encoded: a container in it is over the limits, or an enum is out of ",
             "its range. Make it smaller, or correct it.");
    }
    return out.finish();
}

const void* ValueCoder::decode(ByteView bytes, Precision precision, Floats floats) {
    value_.clear();
    void* value = value_.append_default();
    BitReader in(bytes, floats);
    in.set_precision(precision);
    return value_.type().codec->decode(value, in) && in.at_end() ? value : nullptr;
}

} // namespace timewarp::detail
