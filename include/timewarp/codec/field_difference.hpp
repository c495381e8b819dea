#pragma once

#include <string>

namespace timewarp {

/// One field in which two values of a type differ, in words for people.
struct FieldDifference {
    std::string field; ///< A path such as "position.x" or "items[2]". A field with no name has its number.
    /// The two values, as text.
    std::string ours;
    std::string theirs;

    friend bool operator==(const FieldDifference&, const FieldDifference&) = default;
};

} // namespace timewarp
