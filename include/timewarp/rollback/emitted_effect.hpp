#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/codec/encoded.hpp>

#include <cstdint>

namespace timewarp {

/// One call of Step::emit(), as plain data that can be sent.
struct EmittedEffect {
    Frame frame = 0;        ///< The one that emitted it.
    std::uint16_t type = 0; ///< The type's place among the game's effects, by name.
    std::uint64_t key = 0;  ///< As it was given to Step::emit().
    Encoded value{};        ///< Of that type.

    friend bool operator==(const EmittedEffect&, const EmittedEffect&) = default;
};

} // namespace timewarp
