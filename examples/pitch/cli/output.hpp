#pragma once

#include "pitch/cli/json.hpp"

#include <timewarp/base/time.hpp>

#include <fstream>

namespace pitch {

namespace tw = timewarp;

/// Standard output, which carries either lines for people or one JSON object.
class Output {
public:
    explicit Output(bool json) noexcept : json_(json) {}

    /// A line for people, which --json leaves out.
    void say(const std::string& line) const;
    /// A line that is needed either way, such as the port that was chosen. --json sends it to standard error.
    void announce(const std::string& line) const;
    /// Prints the one or the other.
    void finish(const std::vector<std::string>& summary, const Json& json) const;

private:
    bool json_;
};

/// The file of --checksums. With an empty path it writes nothing. An old file stays until the first line.
class ChecksumFile {
public:
    explicit ChecksumFile(std::string path);

    [[nodiscard]] bool wanted() const noexcept { return !path_.empty(); }
    void write(tw::Frame frame, std::uint64_t checksum);
    /// Throws if any line was lost.
    void close();

private:
    std::string path_;
    std::ofstream file_;
    bool begun_ = false;
};

} // namespace pitch
