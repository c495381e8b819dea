#include "codec/kinds.hpp"
#include "codec/number_text.hpp"

#include <timewarp/base/fail.hpp>
#include <timewarp/codec/detail/delta.hpp>
#include <timewarp/codec/detail/field_codec.hpp>
#include <timewarp/codec/detail/inspector.hpp>
#include <timewarp/codec/layout.hpp>

#include <algorithm>

namespace timewarp::detail {
namespace {

void check_layout(std::size_t size, std::vector<Field> fields) {
    std::ranges::sort(fields, {}, &Field::offset);
    std::size_t end = 0;
    for (const Field& field : fields) {
        const auto refuse = [&](std::string_view problem) {
            fail("the field \"", field.name, "\" at offset ", number_text(field.offset), " ", problem);
        };
        if (field.kind > FieldKind::float64) refuse("has no known kind. Give it one of FieldKind's.");
        if (field.offset > size || size_of(field.kind) > size - field.offset) {
            refuse("ends outside its struct. Check its offset and kind, and the struct's size.");
        }
        if (field.offset < end) refuse("overlaps the one before it. Check their offsets and kinds.");
        // Inside a struct, some 32-bit platforms align even 64-bit numbers to four bytes.
        const std::size_t alignment = std::min(size_of(field.kind), sizeof(void*));
        if (field.offset % alignment != 0 || size % alignment != 0) {
            refuse("is not aligned for its kind. Describe a struct that is not packed.");
        }
        end = field.offset + size_of(field.kind);
    }
}

class LayoutCodec final : public FieldCodec {
public:
    LayoutCodec(std::size_t size, std::vector<Field> fields)
        : FieldCodec(size, fields.empty() ? Memory::nothing : Memory::plain), stride_(size) {
        for (Field& field : fields) {
            Entry& entry = entries_.emplace_back(Entry{std::move(field)});
            if (!entry.grid) continue;
            const Scale& scale = entry.scale.emplace(*entry.grid);
            with_kind(entry.kind, [&]<class T>(T) { scale.require_fit<T>(); });
        }
        study(Bytes(size).data());
    }

    void encode(const void* value, BitWriter& out) const override { walk(value, FieldWriter(out)); }
    void encode(const void* value, DeltaWriter& out) const override { walk(value, FieldWriter(out)); }
    bool decode(void* value, BitReader& in) const override { return read(value, in); }
    bool decode(void* value, DeltaReader& in) const override { return read(value, in); }

    bool round(void* value) const override {
        FieldRounder rounder;
        if (quantised()) walk(value, rounder);
        return rounder.moved();
    }
    void round_all(void* values, std::size_t count) const override {
        for (std::size_t i = 0; i < count; ++i) round(static_cast<std::byte*>(values) + i * stride_);
    }

private:
    struct Entry : Field {
        std::optional<Scale> scale{};
    };

    void inspect(const void* value, Inspector& inspector) const override {
        inspector.open(Group::record);
        walk(value, inspector);
        inspector.close();
    }

    bool read(void* value, auto& in) const {
        walk(value, FieldReader(in));
        return in.ok();
    }

    template <class Visitor> void walk(const void* value, Visitor&& visitor) const {
        auto* const memory = static_cast<std::byte*>(const_cast<void*>(value));
        for (const Entry& entry : entries_) {
            if constexpr (std::is_same_v<Visitor, Inspector&>) visitor.name(entry.name.c_str());
            with_kind(entry.kind, [&]<class T>(T) {
                T& number = *reinterpret_cast<T*>(memory + entry.offset);
                entry.scale ? visitor.number(number, *entry.scale) : visitor.number(number);
            });
        }
    }

    std::size_t stride_;
    std::vector<Entry> entries_;
};

} // namespace

std::shared_ptr<const Codec> layout_codec(std::size_t size, std::vector<Field> fields) {
    check_layout(size, fields);
    return std::make_shared<const LayoutCodec>(size, std::move(fields));
}

} // namespace timewarp::detail
