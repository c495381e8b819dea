#include "codec/kinds.hpp"
#include "codec/nan_scan.hpp"
#include "codec/outline.hpp"

#include <timewarp/codec/detail/field_codec.hpp>

#include <algorithm>
#include <cstring>

namespace timewarp::detail {
namespace {

/// Writes each number's little-endian bytes, as they are on its grid or, for Precision::exact, as they are
/// held.
class ByteWriter final : public Inspector {
public:
    ByteWriter(BitWriter& out, Precision precision) noexcept : out_(out), precision_(precision) {}

private:
    [[nodiscard]] bool exact() const noexcept override { return precision_ == Precision::exact; }
    void on_number(const Number& number) override {
        out_.put(exact() ? number.held : number.rounded, static_cast<unsigned>(8 * size_of(number.kind)));
    }
    void on_count(std::size_t count) override { out_.put(count, 32); }
    void bytes(ByteView bytes) override { out_.put_bytes(bytes); }

    BitWriter& out_;
    Precision precision_;
};

/// Finds out whether a value's numbers follow each other through its memory.
class Survey final : public Inspector {
public:
    explicit Survey(const void* value) noexcept : next_(static_cast<const std::byte*>(value)) {}

    [[nodiscard]] bool reached(const std::byte* end) const noexcept { return next_ == end; }

    std::vector<FieldKind> kinds;
    std::size_t seen_bytes = 0;
    bool rounds = false;
    bool wire_only = false;

private:
    void on_number(const Number& number) override {
        const bool follows = number.address == next_ && number.size == size_of(number.kind);
        next_ = follows ? next_ + number.size : nullptr;
        kinds.push_back(number.kind);
        seen_bytes += number.size;
        rounds |= number.on_grid() && !number.wire_only();
        wire_only |= number.wire_only();
    }
    void on_count(std::size_t /*count*/) override { next_ = nullptr; }
    void bytes(ByteView /*bytes*/) override { next_ = nullptr; }

    const std::byte* next_;
};

void fill(std::byte* value, std::span<const FieldKind> kinds, bool with) {
    for (const FieldKind kind : kinds) {
        with_kind(kind, [&]<class T>(T) {
            const auto number = static_cast<T>(with);
            std::memcpy(value, &number, sizeof number);
            value += sizeof number;
        });
    }
}

/// Whether `write` gives the same bits for two values. It allocates only for encodings over 8 KiB.
bool same_bits(const void* a, const void* b, const auto& write) {
    std::array<std::array<std::byte, 8192>, 2> buffers;
    std::array<Bytes, 2> overflow;
    BitWriter out_a(buffers[0], overflow[0]);
    BitWriter out_b(buffers[1], overflow[1]);
    write(a, out_a);
    write(b, out_b);
    if (out_a.bit_count() != out_b.bit_count()) return false;
    const ByteView bytes = out_a.finish();
    return std::memcmp(bytes.data(), out_b.finish().data(), bytes.size()) == 0;
}

std::vector<FieldDifference> outlined_differences(Outliner::Subject subject, const void* ours,
                                                  const void* theirs, const auto& inspect) {
    Outliner our_outliner(subject);
    Outliner their_outliner(subject);
    inspect(ours, our_outliner);
    inspect(theirs, their_outliner);
    return differences_between(our_outliner.outline(), their_outliner.outline());
}

} // namespace

void FieldCodec::study(void* sample) {
    Outliner outliner(Outliner::Subject::shape);
    inspect(sample, outliner);
    shape_ = to_string(outliner.outline());
    if (memory_ == Memory::nothing) return;

    auto* const memory = static_cast<std::byte*>(sample);
    Survey survey(sample);
    inspect(sample, survey);
    // A field that the default leaves out lies in memory that the survey did not see.
    spare_bytes_ = size_ - std::min(size_, survey.seen_bytes);
    bool filled = memory_ == Memory::plain && survey.reached(memory + size_);
    // A serialize function may skip fields by the value of others, so try more than the default.
    for (const bool with : {false, true}) {
        if (!filled) break;
        fill(memory, survey.kinds, with);
        Survey again(sample);
        inspect(sample, again);
        filled = again.reached(memory + size_) && again.kinds == survey.kinds;
    }

    // Memory that the survey did not see may be a quantised field that the sample skipped.
    may_round_ = survey.rounds || !filled;
    if (!filled || survey.wire_only || std::endian::native != std::endian::little) return;
    if (auto mask = make_float_mask(survey.kinds)) {
        float_mask_ = std::move(*mask);
        dense_ = true;
    }
}

bool FieldCodec::is_canonical(const void* values, std::size_t count) const noexcept {
    return dense_ && !may_hold_nan({static_cast<const std::byte*>(values), count * size_}, float_mask_);
}

template <class Write>
std::size_t FieldCodec::first_difference(const void* a, const void* b, std::size_t count, bool as_held,
                                         Write write) const {
    if (memory_ == Memory::nothing) return count;
    const auto row = [&](const void* rows, std::size_t i) {
        return static_cast<const std::byte*>(rows) + i * size_;
    };
    const auto same_memory = [&](std::size_t from, std::size_t rows) {
        return memory_ == Memory::plain && std::memcmp(row(a, from), row(b, from), rows * size_) == 0;
    };
    constexpr std::size_t block = 128;
    for (std::size_t from = 0; from < count; from += block) {
        const std::size_t rows = std::min(block, count - from);
        if (same_memory(from, rows)) continue;
        for (std::size_t i = from; i < from + rows; ++i) {
            if (rows > 1 && same_memory(i, 1)) continue;
            if (as_held && is_canonical(row(a, i), 1)) return i;
            if (!same_bits(row(a, i), row(b, i), write)) return i;
        }
    }
    return count;
}

std::size_t FieldCodec::mismatch(const void* a, const void* b, std::size_t count) const {
    return first_difference(a, b, count, !may_round_,
                            [this](const void* value, BitWriter& out) { encode(value, out); });
}

std::size_t FieldCodec::exact_mismatch(const void* a, const void* b, std::size_t count) const {
    return first_difference(a, b, count, true, [this](const void* value, BitWriter& out) {
        ByteWriter writer(out, Precision::exact);
        inspect(value, writer);
    });
}

ByteView FieldCodec::canonical_bytes(const void* values, std::size_t count, Bytes& scratch) const {
    if (memory_ == Memory::nothing) return {};
    const auto* rows = static_cast<const std::byte*>(values);
    if (is_canonical(values, count)) return {rows, count * size_};
    scratch.clear();
    BitWriter out(scratch);
    ByteWriter writer(out, Precision::wire);
    for (std::size_t i = 0; i < count; ++i) inspect(rows + i * size_, writer);
    return out.finish();
}

std::vector<FieldDifference> FieldCodec::differences(const void* ours, const void* theirs) const {
    return outlined_differences(Outliner::Subject::value, ours, theirs,
                                [this](const void* value, Inspector& by) { inspect(value, by); });
}

std::vector<FieldDifference> FieldCodec::exact_differences(const void* ours, const void* theirs) const {
    return outlined_differences(Outliner::Subject::held_value, ours, theirs,
                                [this](const void* value, Inspector& by) { inspect(value, by); });
}

std::string FieldCodec::describe(const void* value) const {
    Outliner outliner(Outliner::Subject::value);
    inspect(value, outliner);
    return to_string(outliner.outline());
}

} // namespace timewarp::detail
