#include "pitch/cli/command_line.hpp"

#include "pitch/cli/errors.hpp"
#include "pitch/cli/text.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <limits>

namespace pitch {
namespace {

using Setter = std::function<void(const std::string&)>;

std::string flag_in(const std::string& name) {
    return name.substr(0, name.find(' '));
}

/// What the help shows after the flag.
std::string placeholder_in(const std::string& name) {
    return name.substr(std::min(name.size(), flag_in(name).size() + 1));
}

Flag add_value(CLI::App& command, const std::string& name, const std::string& help, const std::string& usual,
               const Setter& set) {
    const std::string line = usual.empty() ? help : text(help, " (default ", usual, ")");
    return Flag(*command.add_option_function<std::string>(flag_in(name), set, line)
                     ->type_name(placeholder_in(name))
                     ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast));
}

template <class Number>
Flag add_number(CLI::App& command, const std::string& name, Number& value, Number least, Number most,
                const std::string& help) {
    const auto fits = [=](Number number) { return number >= least && number <= most; };
    return add_value(
        command, name, help, fits(value) ? text(value) : "", [=, &value](const std::string& word) {
            std::istringstream in(word);
            const bool wraps = std::is_unsigned_v<Number> && word.find('-') != std::string::npos;
            if (in >> value && in.eof() && !wraps && fits(value)) return;
            throw UsageError(text(flag_in(name), " takes a ", std::is_integral_v<Number> ? "whole " : "",
                                  "number from ", least, " to ", most, ", not \"", word, '"'));
        });
}

/// The files that a flag names, going by its placeholder.
std::vector<std::filesystem::path> files_of(const CLI::Option& option) {
    if (option.count() == 0) return {};
    const std::string placeholder = option.get_type_name();
    const std::string& word = option.results().back();
    if (placeholder == "FILE") return {word};
    if (placeholder == "PREFIX") return {word + ".up", word + ".down"};
    std::vector<std::filesystem::path> files;
    std::error_code unreadable;
    while (placeholder == "DIR") {
        std::filesystem::path next = std::filesystem::path(word) / text(files.size() + 1, ".csv");
        if (!exists(next, unreadable)) break;
        files.push_back(std::move(next));
    }
    return files;
}

/// Neither need exist yet. A device, such as /dev/null, may be shared.
bool are_one_file(const std::filesystem::path& a, const std::filesystem::path& b) {
    std::error_code error;
    if (exists(a, error)) return is_regular_file(a, error) && equivalent(a, b, error);
    return absolute(a).lexically_normal() == absolute(b).lexically_normal();
}

/// No file is read for two purposes, so one of the two flags would write over the other's.
void refuse_shared_files(const CLI::App& command) {
    std::vector<std::pair<std::string, std::filesystem::path>> named;
    for (const CLI::Option* option : command.get_options()) {
        for (const std::filesystem::path& file : files_of(*option)) {
            for (const auto& [flag, other] : named) {
                if (flag == option->get_name() || !are_one_file(file, other)) continue;
                throw UsageError(text(flag, " and ", option->get_name(), " both name \"", file.string(),
                                      "\": choose another name for the output"));
            }
            named.emplace_back(option->get_name(), file);
        }
    }
}

} // namespace

Flag Flag::required() {
    return Flag(*option_->required());
}

Flag Flag::excludes(Flag other) {
    return Flag(*option_->excludes(other.option_));
}

Flag Flag::needs(Flag other) {
    return Flag(*option_->needs(other.option_));
}

Flag Flags::toggle(const std::string& name, bool& value, const std::string& help) {
    return Flag(*command_->add_flag_callback(name, [&value] { value = true; }, help));
}

Flag Flags::number(const std::string& name, int& value, int least, int most, const std::string& help) {
    return add_number(*command_, name, value, least, most, help);
}

Flag Flags::number(const std::string& name, double& value, double least, double most,
                   const std::string& help) {
    return add_number(*command_, name, value, least, most, help);
}

Flag Flags::number(const std::string& name, std::uint64_t& value, const std::string& help) {
    return add_number(*command_, name, value, std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max(),
                      help);
}

Flag Flags::text(const std::string& name, std::string& value, const std::string& help) {
    return add_value(*command_, name, help, value, [name, &value](const std::string& word) {
        if (word.empty()) throw UsageError(flag_in(name) + " must not be empty");
        value = word;
    });
}

Flag Flags::texts(const std::string& name, std::vector<std::string>& values, const std::string& help) {
    return Flag(*command_->add_option(flag_in(name), values, help)->type_name(placeholder_in(name)));
}

Flag Flags::choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                   const std::string& help) {
    std::string listed;
    for (const std::string& choice : choices) listed += (listed.empty() ? "" : "|") + choice;
    return add_value(*command_, name + " " + listed, help, value, [=, &value](const std::string& word) {
        if (std::ranges::count(choices, word) == 0) {
            throw UsageError(pitch::text(name, " takes ", listed, ", not \"", word, '"'));
        }
        value = word;
    });
}

CommandLine::CommandLine(const std::string& program, const std::string& summary)
    : app_(std::make_unique<CLI::App>(summary, program)) {
    app_->require_subcommand(0, 1);
}

CommandLine::~CommandLine() = default;

Flags CommandLine::add(const std::string& name, const std::string& summary, std::function<void()> action) {
    CLI::App* const command = name.empty() ? app_.get() : app_->add_subcommand(name, summary);
    commands_.emplace_back(command, std::move(action));
    return Flags(*command);
}

int CommandLine::run(int count, const char* const* words) {
    const auto report = [&](const std::exception& error, int status) {
        std::cerr << text(app_->get_name(), ": ", printable(error.what()), '\n');
        return status;
    };
    try {
        dispatch(count, words);
        return 0;
    } catch (const CLI::Success& help) {
        return app_->exit(help);
    } catch (const UsageError& error) {
        return report(error, 2);
    } catch (const std::exception& error) {
        return report(error, 1);
    }
}

void CommandLine::dispatch(int count, const char* const* words) {
    try {
        app_->parse(count, words);
    } catch (const CLI::Success&) {
        throw;
    } catch (const CLI::ParseError& error) {
        // An unknown word is named first, since it may be why something else is missing.
        const std::vector<std::string> unknown = app_->remaining(true);
        if (unknown.empty()) throw UsageError(error.what());
        const bool chosen = !app_->get_subcommands().empty();
        const char* const kind = unknown[0].starts_with('-') ? "flag" : chosen ? "argument" : "command";
        throw UsageError(text("unknown ", kind, " \"", unknown[0], "\"; --help lists what there is"));
    }
    std::string names;
    for (const auto& [command, run_command] : commands_) {
        if (command->parsed()) {
            refuse_shared_files(*command);
            return run_command();
        }
        names += (names.empty() ? "" : ", ") + command->get_name();
    }
    throw UsageError("give a command: " + names);
}

} // namespace pitch
