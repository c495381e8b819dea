#include "pitch/cli/json.hpp"

#include <nlohmann/json.hpp>

namespace pitch {
namespace {

using Value = nlohmann::ordered_json;

std::shared_ptr<const Value> share(Value value) {
    return std::make_shared<const Value>(std::move(value));
}

} // namespace

Json::Json(std::initializer_list<std::pair<std::string, Json>> members) {
    Value object = Value::object();
    for (const auto& [key, member] : members) object[key] = *member.value_;
    value_ = share(std::move(object));
}

Json::Json(const std::vector<Json>& list) {
    Value array = Value::array();
    for (const Json& item : list) array.push_back(*item.value_);
    value_ = share(std::move(array));
}

Json::Json(const std::string& value) : value_(share(value)) {}
Json::Json(bool value) : value_(share(value)) {}
Json::Json(double value) : value_(share(value)) {}
Json::Json(std::int64_t value) : value_(share(value)) {}
Json::Json(std::uint64_t value) : value_(share(value)) {}
Json::Json(std::nullptr_t) : value_(share(nullptr)) {}

Json& Json::add(const Json& members) {
    Value object = *value_;
    object.update(*members.value_);
    value_ = share(std::move(object));
    return *this;
}

std::string Json::dump() const {
    return value_->dump(-1, ' ', false, Value::error_handler_t::replace);
}

} // namespace pitch
