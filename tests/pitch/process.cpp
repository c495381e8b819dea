#include "process.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

extern char** environ;

namespace pitch::test {
namespace {

/// The limit only stops a hang. No test depends on how fast a process is.
template <class Done> bool eventually(Done done) {
    for (int tries = 0; tries < 6000; ++tries) {
        if (done()) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

} // namespace

std::string read_file(const std::filesystem::path& path) {
    std::ostringstream contents;
    contents << std::ifstream(path).rdbuf();
    return contents.str();
}

Scratch::Scratch() {
    std::string pattern = (std::filesystem::temp_directory_path() / "pitch-test-XXXXXX").string();
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

Process::Process(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), PITCH_EXECUTABLE);
    std::vector<char*> words(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) words[i] = arguments[i].data();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawn(&id_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(error == 0);
}

Process::~Process() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
}

std::string Process::await(const std::string& words) const {
    std::string rest;
    const auto holds_line = [&](const std::string& said) {
        const std::size_t start = said.find(words);
        const std::size_t end = said.find('\n', start);
        if (end != std::string::npos) rest = said.substr(start + words.size(), end - start - words.size());
        return end != std::string::npos;
    };
    const bool said = eventually([&] { return holds_line(out()) || holds_line(err()); });
    REQUIRE_MESSAGE(said, "waited for \"", words, "\", but got: ", out(), err());
    return rest;
}

void Process::signal(int number) const {
    REQUIRE(id_ != 0);
    kill(id_, number);
}

int Process::status() {
    if (id_ == 0) return status_;
    int raw = 0;
    REQUIRE(eventually([&] { return waitpid(id_, &raw, WNOHANG) == id_; }));
    id_ = 0;
    if (WIFEXITED(raw)) status_ = WEXITSTATUS(raw);
    return status_;
}

} // namespace pitch::test
