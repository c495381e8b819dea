#pragma once

#include <timewarp/present/effect.hpp>
#include <timewarp/rollback/timeline.hpp>

#include <optional>
#include <vector>

namespace timewarp::detail {

/// Keeps each effect's identity through replays, and works out what the game should be told of it.
///
/// An entry stands for one effect. It is *predicted* while the latest run of some frame emits it, and
/// *stated* once the authority has listed it. Either finds its entry by type, key and nearness in time.
class EffectLedger {
public:
    struct News {
        TypeKey type;
        Effect<Encoded> effect;
    };

    /// Turns to another timeline. What was started and is still open will be cancelled.
    void restart(const Timeline& timeline);

    /// These frames have run, for the first time or again.
    void ran(const Timeline& timeline, Frame first, Frame last);
    /// The timeline has jumped to `frame`, so any later one will run again.
    void reset(Frame frame) noexcept;
    void stated(Frame through, std::span<const EmittedEffect> effects);

    /// Replaces news() with all that has come about since the last call.
    void update(const GameClock& clock);
    [[nodiscard]] std::span<const News> news() const noexcept { return news_; }

    /// Misuse if the timeline's game lacks the type.
    void require(const TypeKey& type) const;

private:
    struct Entry {
        EmittedEffect effect;
        std::uint64_t id = 0;
        std::optional<Frame> predicted{};
        bool stated = false;
        bool started = false;
        bool confirmed = false;
    };

    /// An entry that an effect could be paired with.
    struct Candidate {
        std::uint16_t type;
        std::uint64_t key;
        Frame frame;
        std::size_t entry;
        bool taken = false;

        friend auto operator<=>(const Candidate&, const Candidate&) = default;
    };

    template <class Eligible, class Take>
    void pair(std::span<const EmittedEffect> effects, const Eligible& eligible, const Take& take);
    [[nodiscard]] std::size_t claim(const EmittedEffect& effect, Frame slack) noexcept;
    [[nodiscard]] bool settle(Entry& entry, const GameClock& clock);
    void tell(const Entry& entry, EffectPhase phase);
    [[nodiscard]] const NamedType& type_of(const EmittedEffect& effect) const noexcept;

    std::shared_ptr<const Rules> rules_;
    bool client_ = false;
    Frame stated_through_ = -1;
    std::uint64_t last_id_ = 0;
    std::vector<Entry> entries_;
    std::vector<News> news_;
    std::vector<News> coming_news_;

    std::vector<EmittedEffect> emitted_;
    std::vector<Candidate> candidates_;
    std::vector<std::size_t> partners_;
};

} // namespace timewarp::detail
