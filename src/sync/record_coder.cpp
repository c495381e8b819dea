#include "sync/record_coder.hpp"

#include "net/wire.hpp"
#include "sync/protocol.hpp"

#include <algorithm>
#include <array>

// In memory, each value of a record follows its type and its size.

namespace timewarp::detail {
namespace {

constexpr std::size_t type_bytes = 2;
constexpr std::size_t size_bytes = 4;
constexpr auto last_kind = static_cast<unsigned>(EntryKind::end);

/// Walks the values of a record, in ascending type.
class Values {
public:
    explicit Values(ByteView record) noexcept : rest_(record) { next(); }

    [[nodiscard]] bool done() const noexcept { return done_; }
    [[nodiscard]] TypeId type() const noexcept { return type_; }
    [[nodiscard]] ByteView value() const noexcept { return value_; }

    void next() noexcept {
        done_ = rest_.empty();
        if (done_) return;
        const auto byte = [&](std::size_t at) { return std::to_integer<std::size_t>(rest_[at]); };
        type_ = static_cast<TypeId>(byte(0) | byte(1) << 8);
        value_ =
            rest_.subspan(type_bytes + size_bytes, byte(2) | byte(3) << 8 | byte(4) << 16 | byte(5) << 24);
        rest_ = rest_.subspan(type_bytes + size_bytes + value_.size());
    }

    /// Passes over lesser types, and gives the value of this one if there is one.
    [[nodiscard]] std::optional<ByteView> seek(TypeId type) noexcept {
        while (!done_ && type_ < type) next();
        return !done_ && type_ == type ? std::optional(value_) : std::nullopt;
    }

private:
    ByteView rest_;
    bool done_ = false;
    TypeId type_ = 0;
    ByteView value_;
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
    record_.reserve(1024);
}

void RecordCoder::add_value(TypeId type, ByteView value) {
    std::array<std::byte, type_bytes + size_bytes> head{};
    WireWriter(head).put(type, type_bytes).put(value.size(), size_bytes);
    record_.insert(record_.end(), head.begin(), head.end());
    record_.insert(record_.end(), value.begin(), value.end());
}

ByteView RecordCoder::record_of(const SnapshotData& snapshot, Entity entity) {
    record_.clear();
    for (const StateType& type : schema_->up_to(Tracking::replicated)) {
        const void* value =
            type.id != schema_->alive() ? snapshot.columns[type.id].view().find(entity) : nullptr;
        if (value != nullptr) add_value(type.id, coders_[type.id].encode(value));
    }
    return record_;
}

void RecordCoder::append(SnapshotData& snapshot, Entity entity, ByteView record) {
    const auto add_row = [&](TypeId type) {
        snapshot.columns[type].ids.push_back(entity);
        return snapshot.columns[type].values.append_default();
    };
    if (entity) add_row(schema_->alive());
    for (Values values(record); !values.done(); values.next()) {
        BitReader in(values.value());
        // Only values that decode ever get into a record.
        static_cast<void>((*schema_)[values.type()].info.codec->decode(add_row(values.type()), in));
    }
}

const StateType* RecordCoder::write(BitWriter& out, ByteView record, std::optional<ByteView> baseline) {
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

ByteView RecordCoder::read(BitReader& in, Entity entity, std::optional<ByteView> baseline) {
    Values old(baseline.value_or(ByteView()));
    types_.clear();
    if (baseline && in.get_bool()) {
        for (Values values = old; !values.done(); values.next()) types_.push_back(values.type());
    } else {
        read_types(in, entity);
    }

    record_.clear();
    for (const TypeId type : types_) {
        const std::optional<ByteView> before = old.seek(type);
        const bool changed = !before || (!before->empty() && in.get_bool());
        if (in.ok()) add_value(type, changed ? coders_[type].read(in, before) : *before);
    }
    return record_;
}

} // namespace timewarp::detail
