#include "sync/record_coder.hpp"

#include "sync/protocol.hpp"
#include "world/small_values.hpp"

#include <algorithm>
#include <array>
#include <cstring>

// Each value of a record follows its type and its size, which are little-endian since repairs hash them.

namespace timewarp::detail {
namespace {

using ValueSize = std::uint32_t;
constexpr std::size_t head_bytes = sizeof(TypeId) + sizeof(ValueSize);
constexpr auto last_kind = static_cast<unsigned>(EntryKind::end);

/// Walks the values of a record, in ascending type.
class Values {
public:
    explicit Values(ByteView record) noexcept : at_(record.data()), end_(at_ + record.size()) {}

    [[nodiscard]] bool done() const noexcept { return at_ == end_; }
    [[nodiscard]] TypeId type() const noexcept { return number_at<TypeId>(0); }
    [[nodiscard]] ByteView value() const noexcept { return {at_ + head_bytes, size()}; }
    /// The values from `earlier` up to this one, as a record.
    [[nodiscard]] ByteView since(const Values& earlier) const noexcept { return {earlier.at_, at_}; }

    void next() noexcept { at_ += head_bytes + size(); }

    /// Passes over lesser types, and gives the value of this one if there is one.
    [[nodiscard]] std::optional<ByteView> seek(TypeId wanted) noexcept {
        while (!done() && type() < wanted) next();
        return !done() && type() == wanted ? std::optional(value()) : std::nullopt;
    }

private:
    /// Loaded at its own width. A wider load of a part-filled word would wait for the stores that filled it.
    template <class T> [[nodiscard]] T number_at(std::size_t offset) const noexcept {
        T number = 0;
        if constexpr (std::endian::native == std::endian::little) {
            std::memcpy(&number, at_ + offset, sizeof number);
        } else {
            for (std::size_t i = sizeof number; i-- > 0;)
                number = static_cast<T>(number << 8 | std::to_integer<T>(at_[offset + i]));
        }
        return number;
    }
    [[nodiscard]] ValueSize size() const noexcept { return number_at<ValueSize>(sizeof(TypeId)); }

    const std::byte* at_;
    const std::byte* end_;
};

bool same_types(Values a, Values b) noexcept {
    for (; !a.done() && !b.done() && a.type() == b.type(); a.next()) b.next();
    return a.done() && b.done();
}

void write_types(BitWriter& out, ByteView record) {
    int next = 0;
    for (Values values(record); !values.done(); values.next()) {
        out.put_bool(true);
        out.put_varint(values.type() - std::exchange(next, values.type() + 1));
    }
    out.put_bool(false);
}

} // namespace

void put_entry_kind(BitWriter& out, EntryKind kind) {
    out.put(UINT64_MAX, static_cast<unsigned>(kind));
    if (kind != EntryKind::end) out.put_bool(false);
}

EntryKind get_entry_kind(BitReader& in) {
    unsigned kind = 0;
    while (kind < last_kind && in.get_bool()) ++kind;
    return in.ok() ? static_cast<EntryKind>(kind) : EntryKind::end;
}

RecordCoder::RecordCoder(const Schema& schema) : schema_(&schema) {
    for (const StateType& type : schema.up_to(Tracking::replicated))
        coders_.emplace_back(type.info, type.name);
    types_.reserve(coders_.size());
    record_.resize(1024);
}

std::byte* RecordCoder::extend(std::size_t bytes) {
    const std::size_t start = std::exchange(record_size_, record_size_ + bytes);
    if (record_size_ > record_.size()) record_.resize(std::max(record_size_, record_.size() * 3 / 2));
    return record_.data() + start;
}

void RecordCoder::add_values(ByteView record) {
    if (!record.empty()) std::memcpy(extend(record.size()), record.data(), record.size());
}

void RecordCoder::add_value(TypeId type, ByteView value) {
    const auto size = static_cast<ValueSize>(value.size());
    std::byte* const to = extend(head_bytes + size);
    std::array<std::byte, 8> head{};
    store_little_endian(head.data(), type | std::uint64_t{size} << 8 * sizeof type);
    std::memcpy(to, head.data(), head_bytes);
    copy_small_bytes(to + head_bytes, value.data(), size);
}

ByteView RecordCoder::record_of(const SnapshotData& snapshot, Entity entity) {
    record_size_ = 0;
    for (const StateType& type : schema_->up_to(Tracking::replicated)) {
        const void* value =
            type.id != schema_->alive() ? snapshot.columns[type.id].view().find(entity) : nullptr;
        if (value != nullptr) add_value(type.id, coders_[type.id].encode(value));
    }
    return record();
}

void RecordCoder::append(SnapshotData& snapshot, Entity entity, ByteView record) {
    const std::span columns(snapshot.columns);
    const auto add_row = [&](SnapshotColumn& column) {
        column.ids.push_back(entity);
        return column.values.append_default();
    };
    if (entity) add_row(columns[schema_->alive()]);
    BitReader in(record);
    for (Values values(record); !values.done(); values.next()) {
        SnapshotColumn& column = columns[values.type()];
        void* const value = add_row(column);
        const TypeInfo& type = column.values.type();
        if (type.lifetime->stateless) continue;
        in.move_to(values.value().data());
        // One of this machine's own may not decode, and must not spoil those after it.
        if (!type.codec->decode(value, in)) in = BitReader(record);
    }
}

const StateType* RecordCoder::write(BitWriter& out, ByteView record,
                                    const std::optional<ByteView>& baseline) {
    Values old(baseline.value_or(ByteView()));
    const bool same = baseline && same_types(Values(record), old);
    if (baseline) out.put_bool(same);
    if (!same) write_types(out, record);

    for (Values values(record); !values.done(); values.next()) {
        const std::optional<ByteView> before = old.seek(values.type());
        const bool changed = !before || !std::ranges::equal(*before, values.value());
        if (before && !before->empty()) out.put_bool(changed);
        if (changed && !coders_[values.type()].write(out, values.value(), before))
            return &(*schema_)[values.type()];
    }
    return nullptr;
}

void RecordCoder::read_types(BitReader& in, Entity entity) {
    for (Frame next = 0; in.get_bool(); ++next) {
        next += get_count(in, std::ssize(coders_) - next - 1);
        if (!in.ok()) return;
        const StateType& type = (*schema_)[static_cast<TypeId>(next)];
        if (type.id == schema_->alive() || type.resource() == static_cast<bool>(entity)) return in.refuse();
        types_.push_back(type.id);
    }
    const auto resources = std::ranges::count_if(schema_->up_to(Tracking::replicated), &StateType::resource);
    if (!entity && std::ssize(types_) != resources) in.refuse();
}

ByteView RecordCoder::read(BitReader& in, Entity entity, const std::optional<ByteView>& baseline) {
    record_size_ = 0;
    if (baseline && in.get_bool()) {
        read_changes(in, *baseline);
    } else {
        read_afresh(in, entity, baseline.value_or(ByteView()));
    }
    return record();
}

void RecordCoder::read_changes(BitReader& in, ByteView baseline) {
    Values unchanged(baseline);
    Values old(baseline);
    while (!old.done() && in.ok()) {
        const bool changed = !old.value().empty() && in.get_bool();
        if (changed) {
            add_values(old.since(unchanged));
            add_value(old.type(), coders_[old.type()].read(in, old.value()));
        }
        old.next();
        if (changed) unchanged = old;
    }
    add_values(old.since(unchanged));
}

void RecordCoder::read_afresh(BitReader& in, Entity entity, ByteView baseline) {
    types_.clear();
    read_types(in, entity);
    Values old(baseline);
    for (const TypeId type : types_) {
        const std::optional<ByteView> before = old.seek(type);
        const bool changed = !before || (!before->empty() && in.get_bool());
        if (in.ok()) add_value(type, changed ? coders_[type].read(in, before) : *before);
    }
}

} // namespace timewarp::detail
