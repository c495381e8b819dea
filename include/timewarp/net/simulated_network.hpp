#pragma once

#include <timewarp/base/detail/owned.hpp>
#include <timewarp/base/time.hpp>
#include <timewarp/net/link_trace.hpp>
#include <timewarp/net/transport.hpp>

#include <cstdint>
#include <vector>

namespace timewarp {

/// A stretch of the network's time in which a link loses whatever is sent into it.
struct Outage {
    Duration start{}; ///< Counted from the network's time zero.
    Duration length{};
};

/// What a simulated link does to datagrams, in each direction apart. The default is a perfect link.
struct LinkOptions {
    Duration round_trip{};        ///< Half of it each way.
    Duration jitter{};            ///< Plus or minus, uniformly, each way. It reorders datagrams.
    double loss_percent = 0;      ///< From 0 to 100, each way.
    double duplicate_percent = 0; ///< Each copy has its own jitter.
    double corrupt_percent = 0;   ///< One bit is flipped.
    LinkTrace trace_up{};         ///< A bottleneck on what the endpoint sends, which starts at time zero.
    LinkTrace trace_down{};       ///< The same for what it receives.
    std::uint64_t bytes_per_second = 0;     ///< A steady bottleneck, headers included; 0 for none.
    Duration max_queue = (Duration::max)(); ///< What would wait longer than this at a bottleneck is lost.
    std::vector<Outage> outages{};          ///< Each stops both directions.
    std::size_t mtu = max_datagram_bytes;   ///< Longer datagrams are lost.
};

/// What was sent into a link, whether or not it came out.
struct LinkTraffic {
    Traffic up{};
    Traffic down{};
};

/// Endpoints joined by bad links, in virtual time. The same seed and calls give the same deliveries on
/// every platform, and one link's traffic never changes another's luck.
///
/// A datagram goes up its sender's link and down its receiver's. So give a server the perfect link, and
/// each client the link that it is to suffer; give peers a link for each pair.
class SimulatedNetwork {
public:
    /// An endpoint holds this many unread datagrams, and loses the rest as a socket would.
    static constexpr std::size_t max_unread = 8192;

    /// `seed` decides every loss, delay and duplicate.
    explicit SimulatedNetwork(std::uint64_t seed = 1);
    SimulatedNetwork(SimulatedNetwork&&) noexcept;
    SimulatedNetwork& operator=(SimulatedNetwork&&) noexcept;
    ~SimulatedNetwork();

    /// A new endpoint with an IPv4 address of its own. It lives as long as the network.
    /// Here and below, a negative time or a percentage outside 0 to 100 is Misuse.
    Transport& add_endpoint(const LinkOptions& link = {});

    /// Changes an endpoint's link. Datagrams under way keep their times.
    void set_link(const Address& endpoint, const LinkOptions& link);

    /// Joins two endpoints directly, in place of their own links, or changes that link. Up is `a` to `b`.
    void set_link(const Address& a, const Address& b, const LinkOptions& link);

    /// Moves the network's clock, which starts at `Time{}` and never goes back. Call it before updating
    /// whatever uses the endpoints. If it is never called, an endpoint that keeps waiting in vain while
    /// datagrams are under way raises Misuse.
    void advance_to(Time now);
    /// What advance_to() was last given.
    [[nodiscard]] Time now() const noexcept;

    /// What entered an endpoint's own link. Up is what it sent.
    [[nodiscard]] LinkTraffic traffic(const Address& endpoint) const;
    /// What entered the direct link between two endpoints. Up is `a` to `b`.
    [[nodiscard]] LinkTraffic traffic(const Address& a, const Address& b) const;

private:
    class Impl;
    detail::Owned<Impl> impl_;
};

} // namespace timewarp
