#pragma once

#include <cstdint>

namespace timewarp {

/// How far the library follows a type.
enum class Tracking : std::uint8_t {
    replicated, ///< Rolled back, and sent by the authority.
    unsent,     ///< Rolled back, but no server sends it. Peers and recordings do carry it.
    /// Neither: after a rollback the value is as it was before, and a revived entity gets it back. During
    /// the replay it may be older or absent, so systems reach it by find(). It needs no `serialize`. For
    /// such things as a sprite handle, which systems that write must not depend on.
    none,
};

/// A tag that leaves its entity out of rollback: a rollback, a fact or a snapshot never changes it, and it
/// is not sent or checksummed. For sparks and the like, which must not affect the rest of the world.
struct OutsideRollback {};

} // namespace timewarp
