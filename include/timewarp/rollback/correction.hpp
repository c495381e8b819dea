#pragma once

#include <timewarp/base/time.hpp>
#include <timewarp/world/entity.hpp>

namespace timewarp {

/// A change that a rollback or a reset made to a value in the present world, for types that are registered
/// with `log_corrections`. A component that only came or went has no correction.
template <class T> struct TimewarpCorrection {
    Entity entity; ///< Null for a resource.
    Frame frame;   ///< The frame at which the clock stood afterwards.
    T before;      ///< As it was predicted.
    T after;       ///< As the world holds it for that frame.
};

} // namespace timewarp
