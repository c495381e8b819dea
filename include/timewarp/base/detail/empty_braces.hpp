#pragma once

namespace timewarp::detail {

/// A parameter that takes `{}`. In `Game({})` the braces could be the options or a Game to copy, which is
/// ambiguous; a constructor that takes this is a better match than either.
enum class EmptyBraces {};

} // namespace timewarp::detail
