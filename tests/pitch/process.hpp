#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace pitch::test {

/// The contents of a file, or nothing if there is none.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);

/// A new directory, which is removed with all that it holds.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    ~Scratch();

    [[nodiscard]] std::string operator/(const std::string& name) const { return (path_ / name).string(); }

private:
    std::filesystem::path path_;
};

/// The real `pitch`, as a child process. It is killed if it is still running when this goes.
class Process {
public:
    explicit Process(std::vector<std::string> arguments);
    Process(const Process&) = delete;
    ~Process();

    /// Waits for a whole line that holds `words`, on either stream, and returns what follows them in it.
    std::string await(const std::string& words) const;
    void signal(int number) const;
    /// Waits for the end, and returns the exit status, or -1 if a signal ended it.
    [[nodiscard]] int status();

    [[nodiscard]] std::string out() const { return read_file(streams_ / "out"); }
    [[nodiscard]] std::string err() const { return read_file(streams_ / "err"); }

private:
    Scratch streams_;
    int id_ = 0;
    int status_ = -1;
};

} // namespace pitch::test
