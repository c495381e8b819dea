#include "benchmarks.hpp"
#include "harness/chart.hpp"
#include "harness/report.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

constexpr std::string_view usage = R"(usage: timewarp-bench [OPTION...] [NAME...]

Runs the benchmarks whose names contain any NAME, or all of them.

  --list            Name the benchmarks, and run none.
  --json            Write one JSON object instead of tables.
  --chart FILE      Draw the rollback benchmarks that were run, as SVG.
  --samples N       Time each contender N times, from 1 to 100000 (15).
  --contender NAME  Run only the contenders whose names contain NAME.
  --check           Fail if a figure misses its target.
  --quick           Only check that the smaller benchmarks work. The times mean nothing.

Exit status: 0, or 1 if a benchmark's own check fails, or 2 for bad usage.
)";

Suite all_benchmarks() {
    Suite suite;
    add_rollback_benchmarks(suite);
    add_snapshot_benchmarks(suite);
    add_codec_benchmarks(suite);
    add_state_benchmarks(suite);
#ifdef TIMEWARP_BENCH_SESSIONS
    add_session_benchmarks(suite);
#endif
    return suite;
}

struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Options {
    std::vector<std::string> names;
    Effort effort;
    std::string chart;
    bool help = false;
    bool list = false;
    bool json = false;
    bool check = false;
};

int sample_count(const std::string& text) {
    int count = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr != end || count < 1 || count > 100'000) {
        throw UsageError("--samples takes a number from 1 to 100000, not " + text);
    }
    return count;
}

Options parse(const std::vector<std::string>& words) {
    Options options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const auto value = [&] {
            if (word + 1 == words.end()) throw UsageError(*word + " needs a value");
            return *++word;
        };
        if (*word == "--help" || *word == "-h") {
            options.help = true;
        } else if (*word == "--list") {
            options.list = true;
        } else if (*word == "--json") {
            options.json = true;
        } else if (*word == "--check") {
            options.check = true;
        } else if (*word == "--chart") {
            options.chart = value();
        } else if (*word == "--samples") {
            options.effort.samples = sample_count(value());
        } else if (*word == "--contender") {
            options.effort.contender = value();
        } else if (*word == "--quick") {
            options.effort.quick = true;
            options.effort.samples = 1;
        } else if (word->starts_with('-')) {
            throw UsageError("there is no option " + *word);
        } else {
            options.names.push_back(*word);
        }
    }
    return options;
}

Suite chosen_benchmarks(const Options& options) {
    Suite suite = all_benchmarks();
    std::erase_if(suite, [&](const Benchmark& benchmark) {
        const auto in_name = [&](const std::string& part) {
            return benchmark.name.find(part) != std::string::npos;
        };
        return (options.effort.quick && benchmark.heavy) ||
               (!options.names.empty() && std::ranges::none_of(options.names, in_name));
    });
    if (suite.empty()) throw UsageError("no benchmark has such a name; --list shows them");
    return suite;
}

constexpr std::string_view charted = "rollback/";

void save_chart(const std::string& path, std::vector<Outcome> outcomes) {
    std::erase_if(outcomes, [](const Outcome& outcome) {
        return !outcome.benchmark.starts_with(charted) || outcome.timings.empty();
    });
    require(!outcomes.empty(), "--chart has nothing to draw, because no rollback benchmark was run");
    for (Outcome& outcome : outcomes) outcome.benchmark.erase(0, charted.size());
    std::ofstream file(path);
    write_chart(file, "Restore, replay 24 frames and step: CPU time, less is better", outcomes);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

void run(const Suite& suite, const Options& options) {
#ifndef NDEBUG
    std::cerr << "This is not a release build, so its times say little.\n";
#endif
    std::vector<Outcome> outcomes;
    for (const Benchmark& benchmark : suite) {
        std::cerr << '[' << outcomes.size() + 1 << '/' << suite.size() << "] " << benchmark.name << '\n';
        Trial trial(benchmark.name, options.effort);
        benchmark.run(trial);
        outcomes.push_back(trial.outcome());
        if (!options.json) write_table(std::cout, trial.outcome());
    }
    if (options.json) write_json(std::cout, outcomes);
    if (!options.chart.empty()) save_chart(options.chart, outcomes);
    const auto missed = [](const Outcome& outcome) {
        return std::ranges::any_of(outcome.figures, &Figure::missed);
    };
#ifndef TIMEWARP_BENCH_ENTT
    if (options.check) std::cerr << "This build has no EnTT, so the targets against it were not checked.\n";
#endif
    require(!options.check || std::ranges::none_of(outcomes, missed), "a figure misses its target");
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    const bench::Options options = bench::parse({argv + 1, argv + argc});
    if (options.help) {
        std::cout << bench::usage;
    } else if (options.list) {
        for (const bench::Benchmark& benchmark : chosen_benchmarks(options))
            std::cout << benchmark.name << '\n';
    } else {
        run(chosen_benchmarks(options), options);
    }
    return 0;
} catch (const bench::UsageError& error) {
    std::cerr << "timewarp-bench: " << error.what() << ". See --help.\n";
    return 2;
} catch (const std::exception& error) {
    std::cerr << "timewarp-bench: " << error.what() << ".\n";
    return 1;
}
