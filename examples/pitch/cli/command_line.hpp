#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// A thin front for CLI11, which is slow to compile and so is included by one file only.

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace pitch {

/// A flag that has been added.
class Flag {
public:
    explicit Flag(CLI::Option& option) noexcept : option_(&option) {}

    Flag required();
    Flag excludes(Flag other);
    Flag needs(Flag other);

private:
    CLI::Option* option_;
};

/// The flags of one command. Each fills in a variable, whose present value is its default.
/// A `name` has the form "--rtt MS", or just "FILE" for an argument that is known by its place.
/// Flags that take a FILE, a DIR of pads or a trace's PREFIX are refused if two of them name one file.
class Flags {
public:
    explicit Flags(CLI::App& command) noexcept : command_(&command) {}

    Flag toggle(const std::string& name, bool& value, const std::string& help);
    /// A default outside the range stands for "not given", and is left out of the help.
    Flag number(const std::string& name, int& value, int least, int most, const std::string& help);
    Flag number(const std::string& name, double& value, double least, double most, const std::string& help);
    Flag number(const std::string& name, std::uint64_t& value, const std::string& help);
    Flag text(const std::string& name, std::string& value, const std::string& help);
    /// May be given more than once.
    Flag texts(const std::string& name, std::vector<std::string>& values, const std::string& help);
    Flag choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                const std::string& help);

private:
    CLI::App* command_;
};

class CommandLine {
public:
    CommandLine(const std::string& program, const std::string& summary);
    ~CommandLine();

    /// `declare` ties flags to a default Arguments. If the command is chosen, `action` then gets them.
    template <class Arguments>
    void add(const std::string& name, const std::string& summary, void (*declare)(Flags&, Arguments&),
             void (*action)(const Arguments&)) {
        const auto arguments = std::make_shared<Arguments>();
        Flags flags = add(name, summary, [arguments, action] { action(*arguments); });
        declare(flags, *arguments);
    }

    /// The same for a program that is one command, and so needs no name for it.
    template <class Arguments>
    void add_only(void (*declare)(Flags&, Arguments&), void (*action)(const Arguments&)) {
        add("", "", declare, action);
    }

    /// Runs the chosen command, prints any error as one line, and returns the exit status.
    [[nodiscard]] int run(int count, const char* const* words);

private:
    Flags add(const std::string& name, const std::string& summary, std::function<void()> action);
    void dispatch(int count, const char* const* words);

    std::unique_ptr<CLI::App> app_;
    std::vector<std::pair<const CLI::App*, std::function<void()>>> commands_;
};

} // namespace pitch
