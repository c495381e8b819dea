#pragma once

#include "session/peers/peer_clock.hpp"

namespace timewarp {

/// Takes a peer from calling the others, through following them if they are playing already, to playing with
/// them.
class Peer::Impl {
public:
    Impl(const Game& game, Transport& transport, PeerOptions chosen);

    void update(Time now);
    void close();
    void rejoin();
    [[nodiscard]] Status set_input(Player player, const TypeKey& type, const void* input);
    void set_input_delay(Frame frames);

    PeerOptions options;
    detail::peers::Station station;
    /// These two exist while the state is `playing`.
    std::optional<detail::peers::Mesh> mesh;
    std::optional<detail::peers::PeerClock> clock;

private:
    void call(std::uint64_t plan);
    void receive_and_play(Time now);
    void receive(Time now);
    void found_match();
    void catch_up(Time now);
    void take_seats();
    void enter_match(detail::peers::Roster roster, detail::peers::Serial self, detail::peers::Answer greeting,
                     double position);
    void play(Time now);
    void leave();

    detail::peers::Seats seats_;
    std::vector<detail::InputSampler> samplers_;
    Time now_{};
    bool busy_ = false;
};

} // namespace timewarp
