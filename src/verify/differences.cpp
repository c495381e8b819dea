#include "verify/differences.hpp"

#include "world/snapshots.hpp"

#include <algorithm>
#include <tuple>

namespace timewarp::detail {
namespace {

constexpr std::size_t max_value_characters = 200;

/// A row that differs. Either value may be null.
struct DifferentRow {
    Entity entity;
    const StateType* type;
    const void* ours;
    const void* theirs;
    Sameness sameness;
};

std::string abridged(std::string text) {
    if (text.size() > max_value_characters) text.replace(max_value_characters, text.npos, "...");
    return text;
}

std::vector<DifferentRow> different_rows(const SnapshotData& ours, const SnapshotData& theirs) {
    const Schema& schema = *ours.schema;
    const Covered by_us(schema, ours.coverage, std::span<const Entity>());
    const Covered by_them(schema, theirs.coverage, std::span<const Entity>());
    const Sameness sameness = std::min(by_us.sameness(), by_them.sameness());
    const auto alive_in_both = [&](Entity entity) {
        return row_among(ours.columns[schema.alive()].ids, entity) != no_row &&
               row_among(theirs.columns[schema.alive()].ids, entity) != no_row;
    };

    std::vector<DifferentRow> rows;
    for (const StateType& type : schema.types()) {
        if (!type.checksummed || !by_us(type) || !by_them(type)) continue;
        const bool component = !type.resource() && type.id != schema.alive();
        visit_differences(ours.columns[type.id].view(), theirs.columns[type.id].view(), sameness,
                          [&](Entity entity, const void* a, const void* b) {
                              if (!by_us(entity) || !by_them(entity)) return true;
                              if (component && !alive_in_both(entity)) return true;
                              if (type.hash && a != nullptr && b != nullptr && type.hash(a) == type.hash(b))
                                  return true;
                              rows.push_back({entity, &type, a, b, sameness});
                              return true;
                          });
    }
    std::ranges::sort(rows, {}, [](const DifferentRow& row) { return std::tuple(row.entity, row.type->id); });
    return rows;
}

std::vector<FieldDifference> fields_of(const DifferentRow& row, bool existence) {
    const Codec& codec = *row.type->info.codec;
    const auto whole = [&](const void* value) -> std::string {
        if (value == nullptr) return "absent";
        return existence ? "alive" : codec.describe(value);
    };
    if (row.ours == nullptr || row.theirs == nullptr) return {{"", whole(row.ours), whole(row.theirs)}};

    return row.sameness == Sameness::exact ? codec.exact_differences(row.ours, row.theirs)
                                           : codec.differences(row.ours, row.theirs);
}

} // namespace

Differences differences_between(const SnapshotData& ours, const SnapshotData& theirs) {
    Differences found;
    for (const DifferentRow& row : different_rows(ours, theirs)) {
        const bool existence = row.type->id == ours.schema->alive();
        for (FieldDifference& field : fields_of(row, existence)) {
            if (found.listed.size() == max_desync_entries) {
                ++found.unlisted;
                continue;
            }
            found.listed.push_back({row.entity, existence ? "" : row.type->name, std::move(field.field),
                                    abridged(std::move(field.ours)), abridged(std::move(field.theirs))});
        }
    }
    return found;
}

const StateDifference* find_place(std::span<const StateDifference> differences, const StateDifference& like) {
    const auto found = std::ranges::find_if(differences, [&](const StateDifference& difference) {
        return difference.entity == like.entity && difference.type == like.type &&
               difference.field == like.field;
    });
    return found != differences.end() ? &*found : nullptr;
}

} // namespace timewarp::detail
