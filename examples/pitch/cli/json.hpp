#pragma once

#include <nlohmann/json_fwd.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace pitch {

/// A JSON value to be written. A thin front for nlohmann-json, which is slow to compile and so is included by
/// one file only.
class Json {
public:
    /// An object, whose keys keep their order.
    Json(std::initializer_list<std::pair<std::string, Json>> members = {});
    Json(const std::vector<Json>& list);
    Json(const std::string& value);
    Json(const char* value) : Json(std::string(value)) {}
    Json(bool value);
    Json(double value);
    Json(std::int64_t value);
    Json(std::uint64_t value);
    Json(std::nullptr_t);
    template <std::signed_integral T> Json(T value) : Json(static_cast<std::int64_t>(value)) {}
    template <std::unsigned_integral T> Json(T value) : Json(static_cast<std::uint64_t>(value)) {}
    template <class T> Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json(nullptr)) {}

    /// Adds the members of one object to another.
    Json& add(const Json& members);

    /// On one line.
    [[nodiscard]] std::string dump() const;

private:
    std::shared_ptr<const nlohmann::ordered_json> value_;
};

} // namespace pitch
