#include "harness/trial.hpp"

#include "support/allocations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

namespace bench {
namespace {

/// The runs after which the states are compared.
constexpr int checked_runs = 3;

/// Warming up ends at whichever comes first.
constexpr int warm_up_runs = 200;
constexpr double warm_up_seconds = 1.5;

constexpr double sample_seconds = 0.01;

/// A run this long has little to gain from the caches that an earlier one leaves.
constexpr double cold_run_seconds = 0.05;

double heap_in_use() {
#ifdef __GLIBC__
    // glibc counts as in use the last 7 freed blocks of each small size. Filling those caches makes their
    // share the same in every reading, where it would vary by tens of kilobytes.
    for (std::size_t size = 24; size <= 1032; size += 16) {
        std::array<void* volatile, 16> blocks{};
        for (auto& block : blocks) block = std::malloc(size);
        for (void* block : blocks) std::free(block);
    }
#endif
    return static_cast<double>(support::heap_in_use());
}

/// A contender with its measurements.
class Runner {
public:
    Runner(const Entry& entry, const Effort& effort) : name_(entry.name), prepare_(entry.prepare) {
        const double heap_before = heap_in_use();
        contender_ = entry.make();
        run(checked_runs);
        state_ = contender_->state();
        if (!effort.quick) warm_up();
        heap_bytes_ = heap_in_use() - heap_before;
    }

    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] std::uint64_t state() const noexcept { return state_; }

    void take_sample() {
        if (refills_caches_) run(1);
        const Cost cost = run(runs_per_sample_);
        allocations_ += cost.allocations;
        samples_.push_back(cost.seconds / runs_per_sample_);
    }

    [[nodiscard]] Timing timing(double units) {
        std::ranges::sort(samples_);
        const std::size_t count = samples_.size();
        const double median = samples_[count / 2];
        const double quartile_distance = samples_[count - 1 - count / 4] - samples_[count / 4];
        const double runs = static_cast<double>(count) * runs_per_sample_;
        return {name_, median / units, quartile_distance / median,
                static_cast<double>(allocations_) / runs / units, heap_bytes_};
    }

private:
    struct Cost {
        double seconds = 0;
        std::uint64_t allocations = 0;
    };

    Cost run(int times) {
        const int at_a_time = prepare_ ? 1 : times;
        Cost cost;
        for (int done = 0; done < times; done += at_a_time) {
            if (prepare_) prepare_();
            cost.allocations += support::allocations_in([&] {
                const double start = cpu_seconds();
                for (int i = 0; i < at_a_time; ++i) contender_->run();
                cost.seconds += cpu_seconds() - start;
            });
        }
        return cost;
    }

    /// With its preparation.
    double mean_seconds_of_run(int times) {
        const double start = cpu_seconds();
        run(times);
        return (cpu_seconds() - start) / times;
    }

    void warm_up() {
        const double estimate = mean_seconds_of_run(1);
        const double seconds = mean_seconds_of_run(
            static_cast<int>(std::clamp<double>(warm_up_seconds / estimate, 1, warm_up_runs)));
        runs_per_sample_ = static_cast<int>(std::clamp(sample_seconds / seconds, 1.0, 1e7));
        refills_caches_ = seconds < cold_run_seconds;
    }

    std::string name_;
    std::function<void()> prepare_;
    std::unique_ptr<Contender> contender_;
    std::uint64_t state_ = 0;
    double heap_bytes_ = 0;
    int runs_per_sample_ = 1;
    bool refills_caches_ = false;
    std::uint64_t allocations_ = 0;
    std::vector<double> samples_;
};

class Functions final : public Contender {
public:
    Functions(std::function<void()> run, std::function<std::uint64_t()> state)
        : run_(std::move(run)), state_(std::move(state)) {}

    void run() override { run_(); }
    std::uint64_t state() override { return state_(); }

private:
    std::function<void()> run_;
    std::function<std::uint64_t()> state_;
};

} // namespace

Entry entry(std::string name, std::function<void()> run, std::function<std::uint64_t()> state,
            std::function<void()> prepare) {
    Entry made = entry<Functions>(std::move(name), std::move(run), std::move(state));
    made.prepare = std::move(prepare);
    return made;
}

bool Figure::missed() const noexcept {
    if (!target) return false;
    return target->kind == Target::Kind::at_most ? value > target->bound : value < target->bound;
}

std::vector<Timing> Trial::race(const std::vector<Entry>& entries, double units) {
    const auto takes_part = [&](const Entry& entry) {
        return entry.name.find(effort_.contender) != std::string::npos;
    };
    std::vector<Runner> runners;
    for (const Entry& entry : entries) {
        if (!takes_part(entry)) continue;
        runners.emplace_back(entry, effort_);
        if (runners.back().state() != runners.front().state()) {
            throw std::runtime_error(entry.name + " and " + runners.front().name() +
                                     " reach different states");
        }
    }
    for (int sample = 0; sample < effort_.samples; ++sample) {
        for (Runner& runner : runners) runner.take_sample();
    }

    std::vector<Timing> timings;
    timings.reserve(entries.size());
    auto runner = runners.begin();
    for (const Entry& entry : entries) {
        timings.push_back(takes_part(entry) ? outcome_.timings.emplace_back(runner++->timing(units))
                                            : Timing{entry.name, NAN, NAN, NAN, NAN});
    }
    return timings;
}

void Trial::report(std::string figure, double value, std::optional<Target> target) {
    if (std::isfinite(value)) outcome_.figures.push_back({std::move(figure), value, target});
}

void require(bool condition, const char* otherwise) {
    if (!condition) throw std::runtime_error(otherwise);
}

double heap_bytes_of(const Entry& entry) {
    const double before = heap_in_use();
    const std::unique_ptr<Contender> contender = entry.make();
    contender->run();
    return heap_in_use() - before;
}

double cpu_seconds() noexcept {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

} // namespace bench
