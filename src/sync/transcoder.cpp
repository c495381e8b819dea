#include "sync/transcoder.hpp"

#include <timewarp/codec/detail/delta.hpp>

namespace timewarp::detail {

bool Transcoder::write(BitWriter& out, ByteView value, const std::optional<ByteView>& baseline) {
    const void* decoded = decode(value);
    if (decoded == nullptr) return false;
    if (baseline) {
        DeltaWriter delta(out, *baseline);
        codec_->encode(decoded, delta);
    } else {
        codec_->encode(decoded, out);
    }
    return true;
}

ByteView Transcoder::read(BitReader& in, const std::optional<ByteView>& baseline) {
    void* value = coder_.default_value();
    DeltaReader delta(in, baseline.value_or(ByteView()));
    if (baseline ? codec_->decode(value, delta) : codec_->decode(value, in)) return encode(value);
    in.refuse();
    return {};
}

} // namespace timewarp::detail
