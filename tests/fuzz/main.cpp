// libFuzzer's entry points. Besides libFuzzer's own flags, the program takes --target=NAME, and
// --seeds=FOLDER to write that target's seeds there first.

#include "fuzz/script.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>
#include <string>

namespace fuzz {
namespace {

const Target* chosen_target = nullptr;

std::string_view flag_value(std::span<char*> arguments, std::string_view prefix) {
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(prefix)) return argument.substr(prefix.size());
    }
    return {};
}

const Target* target_named(std::string_view name) {
    const std::array targets{&values_target, &files_target, &hosts_target, &peers_target,
                             &client_server_target};
    const auto found = std::ranges::find(targets, name, &Target::name);
    if (found != targets.end()) return *found;
    std::fputs("timewarp-fuzz: give --target=NAME, which is one of:", stderr);
    for (const Target* target : targets) std::fprintf(stderr, " %s", std::string(target->name).c_str());
    std::fputs("\n", stderr);
    std::exit(2);
}

/// Each seed comes with its beginnings, which are quicker to run.
void write_seeds(const Target& target, const std::string& folder) {
    int count = 0;
    for (Script& seed : target.seeds()) {
        require(target.run(seed), "every seed plays as the session that it was taken from did");
        do {
            std::ofstream file(folder + "/seed-" + std::to_string(count++), std::ios::binary);
            require(!(file << text_of(seed.file())).flush().fail(), "the folder for seeds can be written");
            seed.items.resize(seed.items.size() / 2);
        } while (seed.items.size() >= 8);
    }
}

Script script_in(const std::uint8_t* data, std::size_t size) {
    return Script::parse(std::as_bytes(std::span(data, size)));
}

} // namespace
} // namespace fuzz

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const std::span arguments(*argv, static_cast<std::size_t>(*argc));
    fuzz::chosen_target = fuzz::target_named(fuzz::flag_value(arguments, "--target="));
    const std::string folder(fuzz::flag_value(arguments, "--seeds="));
    if (!folder.empty()) fuzz::write_seeds(*fuzz::chosen_target, folder);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz::chosen_target->run(fuzz::script_in(data, size));
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
    fuzz::Script script = fuzz::script_in(data, size);
    fuzz::mutate(script, seed);
    const timewarp::Bytes file = script.file();
    const std::size_t kept = std::min(file.size(), max_size);
    std::copy_n(file.begin(), kept, reinterpret_cast<std::byte*>(data));
    return kept;
}
