#include "world/value_coder.hpp"

#include <timewarp/rollback/rollback.hpp>

namespace timewarp {
namespace {

using Kind = RollbackCause::Kind;

/// The first difference, as "Health.hp of entity 1 was 100, not 4".
std::string describe(const std::vector<FieldDifference>& differences, std::string_view type,
                     std::string_view whose) {
    const FieldDifference& first = differences.front();
    std::string text(type);
    if (!first.field.empty()) text.append(".").append(first.field);
    text.append(whose).append(" was ").append(first.theirs).append(", not ").append(first.ours);
    if (differences.size() > 1)
        text.append(" (and ").append(std::to_string(differences.size() - 1)).append(" more)");
    return text;
}

std::string describe_input(const RollbackCause& cause) {
    const std::string player = "player " + std::to_string(cause.player);
    const std::vector<FieldDifference> differences = cause.differences();
    if (differences.empty()) return player + " joined, left, was guessed or saw another time";
    return describe(differences, "input", " of " + player);
}

std::string describe_value(const RollbackCause& cause) {
    const std::string whose = cause.entity ? " of entity " + to_string(cause.entity) : "";
    const std::vector<FieldDifference> differences = cause.differences();
    if (!differences.empty()) return describe(differences, cause.type_name(), whose);
    return std::string(cause.type_name()) + whose +
           (!cause.actual      ? " was absent"
            : !cause.predicted ? " was present"
                               : " had another value");
}

std::string describe(const RollbackCause& cause) {
    switch (cause.kind) {
    case Kind::input: return describe_input(cause);
    case Kind::command: return "there were other commands";
    case Kind::value: return describe_value(cause);
    case Kind::existence:
        return "entity " + to_string(cause.entity) + (cause.actual ? " was alive" : " was gone");
    case Kind::request: break;
    }
    return "a replay was requested";
}

} // namespace

std::string_view RollbackCause::type_name() const noexcept {
    if (kind != Kind::value || !rules_ || type >= rules_->schema->types().size()) return {};
    return (*rules_->schema)[type].name;
}

std::vector<FieldDifference> RollbackCause::differences() const {
    const bool input = kind == Kind::input;
    if (!rules_ || !predicted || !actual || (!input && type_name().empty())) return {};
    const detail::TypeInfo& info = input ? rules_->input.info : (*rules_->schema)[type].info;
    if (!info.codec) return {};

    const detail::Precision precision = input ? detail::Precision::wire : detail::Precision::exact;
    detail::ValueCoder our_coder(info, {});
    detail::ValueCoder their_coder(info, {});
    const void* ours = our_coder.decode(predicted->bytes(), precision);
    const void* theirs = their_coder.decode(actual->bytes(), precision);
    if (ours == nullptr || theirs == nullptr) return {};
    return info.codec->differences(ours, theirs);
}

std::string to_string(const RollbackCause& cause) {
    return "frame " + std::to_string(cause.frame) + ": " + describe(cause);
}

} // namespace timewarp
