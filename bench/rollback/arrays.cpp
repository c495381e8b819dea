#include "rollback/contenders.hpp"

#include <boost/align/aligned_allocator.hpp>
#include <boost/circular_buffer.hpp>

#include <cstring>
#include <memory>
#include <unordered_map>
#include <utility>

namespace bench {
namespace {

constexpr std::size_t line = 64;
using Block = std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, line>>;

/// The world's four arrays, in one block. Each starts a cache line, as timewarp's columns do.
struct Columns {
    explicit Columns(std::size_t rows)
        : block(room<Position>(rows) + room<Velocity>(rows) + room<Rotation>(rows) + room<Health>(rows)) {
        std::byte* next = block.data();
        const auto place = [&]<class T>(std::span<T>& array) {
            array = {reinterpret_cast<T*>(std::exchange(next, next + room<T>(rows))), rows};
            std::ranges::uninitialized_value_construct(array);
        };
        place(positions);
        place(velocities);
        place(rotations);
        place(healths);
    }
    Columns(Columns&&) = delete;

    template <class T> static std::size_t room(std::size_t rows) {
        return (rows * sizeof(T) + line - 1) / line * line;
    }

    Block block;
    std::span<Position> positions;
    std::span<Velocity> velocities;
    std::span<Rotation> rotations;
    std::span<Health> healths;
};

/// One memcpy of the whole world for each frame.
class Copies {
public:
    Copies(const Work& work, Columns& live)
        : live_(&live), slots_(static_cast<std::uint32_t>(work.window) + 1),
          frames_(slots_ * live.block.size()) {}

    void save(Frame frame) { std::memcpy(at(frame), live_->block.data(), live_->block.size()); }
    void restore(Frame /*now*/, Frame frame) {
        std::memcpy(live_->block.data(), at(frame), live_->block.size());
    }
    void correct(Frame frame, const Health& health) {
        const auto offset = reinterpret_cast<const std::byte*>(&health) - live_->block.data();
        std::memcpy(at(frame) + offset, &health, sizeof health);
    }

private:
    std::byte* at(Frame frame) {
        return frames_.data() + static_cast<std::uint32_t>(frame) % slots_ * live_->block.size();
    }

    Columns* live_;
    std::uint32_t slots_;
    Block frames_;
};

template <class T> class Rings {
public:
    explicit Rings(const Work& work)
        : rings_(work.entities, Ring(static_cast<std::size_t>(work.window) + 1)) {}

    void save(Frame /*frame*/, std::span<const T> live) {
        for (std::size_t i = 0; i < live.size(); ++i) rings_[i].push_back(live[i]);
    }
    void restore(Frame now, Frame frame, std::span<T> live) {
        for (std::size_t i = 0; i < live.size(); ++i) {
            rings_[i].erase_end(static_cast<std::size_t>(now - frame));
            live[i] = rings_[i].back();
        }
    }
    T& newest(Frame /*frame*/, std::uint32_t place) { return rings_[place].back(); }

private:
    using Ring = boost::circular_buffer<T>;
    std::vector<Ring> rings_;
};

/// A frame's map is overwritten in place, which spares it every allocation.
template <class T> class Maps {
public:
    explicit Maps(const Work& work) : frames_(work) {}

    void save(Frame frame, std::span<const T> live) {
        auto& map = frames_[frame];
        for (std::uint32_t place = 0; place < live.size(); ++place) map[place] = live[place];
    }
    void restore(Frame /*now*/, Frame frame, std::span<T> live) {
        for (const auto& [place, value] : frames_[frame]) live[place] = value;
    }
    T& newest(Frame frame, std::uint32_t place) { return frames_[frame][place]; }

private:
    ByFrame<std::unordered_map<std::uint32_t, T>> frames_;
};

/// A history of each column by itself.
template <template <class> class History> class ByColumn {
public:
    ByColumn(const Work& work, Columns& live)
        : live_(&live), positions_(work), velocities_(work), rotations_(work), healths_(work) {}

    void save(Frame frame) {
        each_column([&](auto& history, auto live) { history.save(frame, live); });
    }
    void restore(Frame now, Frame frame) {
        each_column([&](auto& history, auto live) { history.restore(now, frame, live); });
    }
    void correct(Frame frame, const Health& health) { healths_.newest(frame, corrected_place) = health; }

private:
    void each_column(const auto& visit) {
        visit(positions_, live_->positions);
        visit(velocities_, live_->velocities);
        visit(rotations_, live_->rotations);
        visit(healths_, live_->healths);
    }

    Columns* live_;
    History<Position> positions_;
    History<Velocity> velocities_;
    History<Rotation> rotations_;
    History<Health> healths_;
};

/// A world of raw arrays. It has no ids: it finds an entity by its place, and spawns by overwriting one.
template <class History> class Arrays {
public:
    explicit Arrays(const Work& work) : work_(work), live_(work.entities), history_(work, live_) {
        for (std::uint32_t place = 0; place < work.entities; ++place) put(place, new_body(place, 0));
    }

    void step(Frame frame) {
        if (work_.change == Change::scattered) {
            each_picked(work_, frame, [&](std::uint32_t place) {
                bench::step(live_.positions[place], live_.velocities[place], live_.rotations[place],
                            live_.healths[place]);
            });
            return;
        }
        bench::step(live_.positions, live_.velocities, live_.rotations, live_.healths);
        if (work_.change == Change::churn) {
            each_picked(work_, frame, [&](std::uint32_t place) { put(place, new_body(place, frame)); });
        }
    }

    void save(Frame frame) { history_.save(frame); }
    void restore(Frame now, Frame frame) { history_.restore(now, frame); }
    void correct(Frame frame, Health health) {
        history_.correct(frame, live_.healths[corrected_place] = health);
    }

    [[nodiscard]] std::uint64_t state() const {
        std::uint64_t sum = 0;
        for (std::uint32_t i = 0; i < work_.entities; ++i)
            sum += digest({live_.positions[i], live_.velocities[i], live_.rotations[i], live_.healths[i]});
        return sum;
    }

private:
    void put(std::uint32_t place, const Body& body) {
        live_.positions[place] = body.position;
        live_.velocities[place] = body.velocity;
        live_.rotations[place] = body.rotation;
        live_.healths[place] = body.health;
    }

    Work work_;
    Columns live_;
    History history_;
};

} // namespace

Entry floor_entry(const Work& work) {
    return entry<ByHand<Arrays<Copies>>>("memcpy floor", work);
}

Entry rings_entry(const Work& work) {
    return entry<ByHand<Arrays<ByColumn<Rings>>>>("ring per entity", work);
}

Entry maps_entry(const Work& work) {
    return entry<ByHand<Arrays<ByColumn<Maps>>>>("map per frame", work);
}

} // namespace bench
