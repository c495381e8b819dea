#pragma once

#include <timewarp/base/result.hpp>
#include <timewarp/session/server.hpp>

#include <optional>
#include <string>

namespace pitch {

namespace tw = timewarp;

/// How a server is doing, in Prometheus's text format.
[[nodiscard]] std::string metrics_text(const tw::Server& server, const tw::Host& host,
                                       const tw::Transport& transport);

/// Writes a file beside `path` and renames it, so that a reader sees the old text or the new, never a part.
[[nodiscard]] std::optional<tw::Failure> replace_file(const std::string& path, const std::string& contents);

} // namespace pitch
