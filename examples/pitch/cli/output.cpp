#include "pitch/cli/output.hpp"

#include "pitch/cli/errors.hpp"
#include "pitch/cli/text.hpp"

#include <cerrno>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <system_error>
#include <utility>

namespace pitch {
namespace {

/// In one piece and at once, so that the lines of processes that share a terminal or a pipe stay whole.
void print(std::ostream& out, const std::string& line) {
    out << line + '\n' << std::flush;
}

std::string cannot_write(const std::string& path) {
    return text("cannot write the checksums to \"", path, "\": ", std::generic_category().message(errno));
}

} // namespace

void Output::say(const std::string& line) const {
    if (!json_) print(std::cout, printable(line));
}

void Output::announce(const std::string& line) const {
    print(json_ ? std::cerr : std::cout, printable(line));
}

void Output::finish(const std::vector<std::string>& summary, const Json& json) const {
    for (const std::string& line : summary) say(line);
    if (json_) print(std::cout, json.dump());
    if (!std::cout) throw RunError("cannot write to standard output");
}

ChecksumFile::ChecksumFile(std::string path) : path_(std::move(path)) {
    if (!wanted()) return;
    file_.open(path_, std::ios::binary | std::ios::app);
    if (!file_) throw UsageError(cannot_write(path_));
    file_.fill('0');
}

void ChecksumFile::write(tw::Frame frame, std::uint64_t checksum) {
    if (!wanted()) return;
    if (!std::exchange(begun_, true) && std::filesystem::is_regular_file(path_))
        std::filesystem::resize_file(path_, 0);
    file_ << std::dec << frame << ' ' << std::hex << std::setw(16) << checksum << '\n';
}

void ChecksumFile::close() {
    if (!wanted()) return;
    file_.close();
    if (!file_) throw RunError(cannot_write(path_));
}

} // namespace pitch
