#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// One way of doing a benchmark's work.
class Contender {
public:
    virtual ~Contender() = default;

    /// Does the work once. This is what is timed.
    virtual void run() = 0;

    /// A digest of what the runs so far have made. The contenders of a race must agree on it.
    [[nodiscard]] virtual std::uint64_t state() = 0;
};

/// A contender that has yet to be made, so that the race can measure the memory that it takes.
struct Entry {
    std::string name;
    std::function<std::unique_ptr<Contender>()> make;
    /// If set, it goes before each run and is not timed. A run must then be long enough to time by itself.
    std::function<void()> prepare{};
};

/// The entry of the Contender `C`, made from copies of `arguments`.
template <class C, class... Arguments> [[nodiscard]] Entry entry(std::string name, Arguments... arguments) {
    return {std::move(name),
            [... arguments = std::move(arguments)] { return std::make_unique<C>(arguments...); }};
}

/// The entry of two functions, whose data is the caller's.
[[nodiscard]] Entry entry(std::string name, std::function<void()> run, std::function<std::uint64_t()> state,
                          std::function<void()> prepare = {});

/// What was measured of one contender.
struct Timing {
    std::string contender;
    double seconds = 0;     ///< The median, of the thread's CPU time, for one unit of work.
    double spread = 0;      ///< The distance between the quartiles, as a share of the median.
    double allocations = 0; ///< For one unit of work, once warm.
    double heap_bytes = 0;  ///< All that it holds once warm. 0 where the C library does not tell.
};

/// What a figure is meant to stay within.
struct Target {
    enum class Kind : std::uint8_t { at_most, at_least };
    Kind kind;
    double bound;
};

[[nodiscard]] constexpr Target at_most(double bound) {
    return {Target::Kind::at_most, bound};
}
[[nodiscard]] constexpr Target at_least(double bound) {
    return {Target::Kind::at_least, bound};
}

/// A number that a benchmark concludes, such as the ratio of two timings.
struct Figure {
    std::string name;
    double value = 0;
    std::optional<Target> target{};

    [[nodiscard]] bool missed() const noexcept;
};

struct Outcome {
    std::string benchmark;
    std::vector<Timing> timings{};
    std::vector<Figure> figures{};
};

/// How carefully to measure.
struct Effort {
    int samples = 15; ///< Of each contender.
    /// A trial of the benchmark itself: no warming up, and one run to a sample.
    bool quick = false;
    /// If not empty, only the contenders whose names contain it take part: for a profiler.
    std::string contender{};
};

/// One benchmark being run. It throws std::runtime_error for a result that cannot be trusted.
class Trial {
public:
    Trial(std::string benchmark, Effort effort)
        : outcome_{std::move(benchmark)}, effort_(std::move(effort)) {}

    /// Checks that the contenders reach the same state, warms them up, and times them in turns.
    /// One run does `units` of the work that the timings are given for. They come in the order of the
    /// entries, with NaN for any that was left out.
    std::vector<Timing> race(const std::vector<Entry>& entries, double units = 1);

    /// A value that is not finite is dropped: it comes of something that was not measured.
    void report(std::string figure, double value, std::optional<Target> target = {});

    /// Whether the figures will be thrown away, so that a long benchmark may cut its work short.
    [[nodiscard]] bool quick() const noexcept { return effort_.quick; }

    [[nodiscard]] const Outcome& outcome() const noexcept { return outcome_; }

private:
    Outcome outcome_;
    Effort effort_;
};

/// Throws std::runtime_error with `otherwise` unless the condition holds.
void require(bool condition, const char* otherwise);

/// What a contender holds after one run.
[[nodiscard]] double heap_bytes_of(const Entry& entry);

/// The CPU time that this thread has used, which other processes disturb less than they do the wall clock.
[[nodiscard]] double cpu_seconds() noexcept;

struct Benchmark {
    std::string name; ///< Such as "rollback/all/1000".
    std::function<void(Trial&)> run;
    bool heavy = false; ///< Too large for a quick trial.
};

using Suite = std::vector<Benchmark>;

} // namespace bench
