#include "benchmarks.hpp"
#include "rollback/work.hpp"

#include <timewarp/codec/encode.hpp>
#include <timewarp/codec/quantised.hpp>

#include <cereal/archives/binary.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace tw = timewarp;

namespace bench {
namespace {

constexpr std::uint32_t body_count = 1000;

/// Cereal's archives store its fields as they are. new_body() gives values that lie on the grids.
struct QuantisedBody : Body {
    template <class Archive> void serialize(Archive& archive) {
        archive(tw::quantised(position, {.min = -1024, .max = 1024, .step = 1.0 / 256}),
                tw::quantised(velocity, {.min = -128, .max = 128, .step = 1.0 / 256}),
                tw::quantised(rotation, {.min = -1, .max = 1, .step = 1.0 / 512}), health);
    }
};

std::uint64_t digest_of(const Body& body) {
    return digest(body);
}

template <class T> std::uint64_t digest_of(const std::vector<T>& values) {
    std::uint64_t sum = 0;
    for (const T& value : values) sum += digest_of(value);
    return sum;
}

/// Each value is one message, as an input or an effect is.
template <class T> class TimewarpMessages {
public:
    explicit TimewarpMessages(std::size_t count) : messages_(count) {}

    void encode(const std::vector<T>& values) {
        for (std::size_t i = 0; i < values.size(); ++i) messages_[i] = tw::encode(values[i]);
    }
    void decode(std::vector<T>& values) const {
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = tw::decode<T>(messages_[i].bytes()).value();
    }

private:
    std::vector<tw::Encoded> messages_;
};

/// Each message takes an archive of its own. They share one stream, which keeps its memory.
template <class T> class CerealMessages {
public:
    explicit CerealMessages(std::size_t /*count*/) {}

    void encode(const std::vector<T>& values) {
        stream_.seekp(0);
        for (const T& value : values) cereal::BinaryOutputArchive{stream_}(value);
    }
    void decode(std::vector<T>& values) {
        stream_.seekg(0);
        for (T& value : values) cereal::BinaryInputArchive{stream_}(value);
    }

private:
    std::stringstream stream_;
};

enum class Direction : std::uint8_t { encode, decode };

/// Times one direction. Its state is what comes back from both.
template <class Messages, class T> class Coding final : public Contender {
public:
    Coding(const std::vector<T>& values, Direction direction)
        : values_(values), decoded_(values.size()), messages_(values.size()), direction_(direction) {
        if (direction == Direction::decode) messages_.encode(values_);
    }

    void run() override {
        direction_ == Direction::encode ? messages_.encode(values_) : messages_.decode(decoded_);
    }

    std::uint64_t state() override {
        if (direction_ == Direction::encode) messages_.decode(decoded_);
        return digest_of(decoded_);
    }

private:
    std::vector<T> values_;
    std::vector<T> decoded_;
    Messages messages_;
    Direction direction_;
};

template <class T> void compare(Trial& trial, const std::vector<T>& values) {
    using Ours = Coding<TimewarpMessages<T>, T>;
    using Theirs = Coding<CerealMessages<T>, T>;
    const std::vector<Timing> timings =
        trial.race({entry<Ours>("timewarp: encode", values, Direction::encode),
                    entry<Theirs>("Cereal: encode", values, Direction::encode),
                    entry<Ours>("timewarp: decode", values, Direction::decode),
                    entry<Theirs>("Cereal: decode", values, Direction::decode)},
                   body_count);
    trial.report("encoding, times faster", timings[1].seconds / timings[0].seconds, at_least(4));
    trial.report("decoding, times faster", timings[3].seconds / timings[2].seconds, at_least(4));
}

template <class T> std::vector<T> bodies() {
    std::vector<T> values;
    values.reserve(body_count);
    for (std::uint32_t i = 0; i < body_count; ++i) values.push_back(T{new_body(i, 0)});
    return values;
}

template <class T> void add_both_sizes(Suite& suite, const std::string& name) {
    suite.push_back({name + "/one", [](Trial& trial) { compare(trial, bodies<T>()); }});
    suite.push_back({name + "/1k", [](Trial& trial) { compare(trial, std::vector(1, bodies<T>())); }});
}

} // namespace

void add_codec_benchmarks(Suite& suite) {
    add_both_sizes<Body>(suite, "codec/plain");
    add_both_sizes<QuantisedBody>(suite, "codec/quantised");
}

} // namespace bench
