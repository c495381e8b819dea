#include "rollback/contenders.hpp"

#include <boost/align/aligned_allocator.hpp>
#include <boost/circular_buffer.hpp>

#include <cstring>
#include <unordered_map>

namespace bench {
namespace {

/// Aligned as timewarp's columns are.
template <class T> using Array = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

template <class T> class Copies {
public:
    explicit Copies(const Work& work) : frames_(work) {}

    void save(Frame frame, const Array<T>& live) {
        frames_[frame].resize(live.size());
        std::memcpy(frames_[frame].data(), live.data(), live.size() * sizeof(T));
    }
    void restore(Frame /*now*/, Frame frame, Array<T>& live) {
        std::memcpy(live.data(), frames_[frame].data(), live.size() * sizeof(T));
    }
    T& newest(Frame frame, std::uint32_t place) { return frames_[frame][place]; }

private:
    ByFrame<Array<T>> frames_;
};

template <class T> class Rings {
public:
    explicit Rings(const Work& work)
        : rings_(work.entities, Ring(static_cast<std::size_t>(work.window) + 1)) {}

    void save(Frame /*frame*/, const Array<T>& live) {
        for (std::size_t i = 0; i < live.size(); ++i) rings_[i].push_back(live[i]);
    }
    void restore(Frame now, Frame frame, Array<T>& live) {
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

    void save(Frame frame, const Array<T>& live) {
        auto& map = frames_[frame];
        for (std::uint32_t place = 0; place < live.size(); ++place) map[place] = live[place];
    }
    void restore(Frame /*now*/, Frame frame, Array<T>& live) {
        for (const auto& [place, value] : frames_[frame]) live[place] = value;
    }
    T& newest(Frame frame, std::uint32_t place) { return frames_[frame][place]; }

private:
    ByFrame<std::unordered_map<std::uint32_t, T>> frames_;
};

/// A world of raw arrays. It has no ids: it finds an entity by its place, and spawns by overwriting one.
template <template <class> class History> class Arrays {
public:
    explicit Arrays(const Work& work)
        : work_(work), positions_(work), velocities_(work), rotations_(work), healths_(work) {
        for (std::uint32_t place = 0; place < work.entities; ++place) put(place, new_body(place, 0));
    }

    void step(Frame frame) {
        if (work_.change == Change::scattered) {
            each_picked(work_, frame, [&](std::uint32_t place) {
                bench::step(positions_.live[place], velocities_.live[place], rotations_.live[place],
                            healths_.live[place]);
            });
            return;
        }
        bench::step(positions_.live, velocities_.live, rotations_.live, healths_.live);
        if (work_.change == Change::churn) {
            each_picked(work_, frame, [&](std::uint32_t place) { put(place, new_body(place, frame)); });
        }
    }

    void save(Frame frame) {
        each_column([&](auto& column) { column.history.save(frame, column.live); });
    }

    void restore(Frame now, Frame frame) {
        each_column([&](auto& column) { column.history.restore(now, frame, column.live); });
    }

    void correct(Frame frame, Health health) {
        healths_.live[corrected_place] = healths_.history.newest(frame, corrected_place) = health;
    }

    [[nodiscard]] std::uint64_t state() const {
        std::uint64_t sum = 0;
        for (std::uint32_t i = 0; i < work_.entities; ++i) {
            sum += digest({positions_.live[i], velocities_.live[i], rotations_.live[i], healths_.live[i]});
        }
        return sum;
    }

private:
    template <class T> struct Column {
        explicit Column(const Work& work) : live(work.entities), history(work) {}
        Array<T> live;
        History<T> history;
    };

    void each_column(const auto& visit) {
        visit(positions_);
        visit(velocities_);
        visit(rotations_);
        visit(healths_);
    }

    void put(std::uint32_t place, const Body& body) {
        positions_.live[place] = body.position;
        velocities_.live[place] = body.velocity;
        rotations_.live[place] = body.rotation;
        healths_.live[place] = body.health;
    }

    Work work_;
    Column<Position> positions_;
    Column<Velocity> velocities_;
    Column<Rotation> rotations_;
    Column<Health> healths_;
};

} // namespace

Entry floor_entry(const Work& work) {
    return entry<ByHand<Arrays<Copies>>>("memcpy floor", work);
}

Entry rings_entry(const Work& work) {
    return entry<ByHand<Arrays<Rings>>>("ring per entity", work);
}

Entry maps_entry(const Work& work) {
    return entry<ByHand<Arrays<Maps>>>("map per frame", work);
}

} // namespace bench
