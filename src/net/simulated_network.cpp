#include "net/link_direction.hpp"

#include <timewarp/net/simulated_network.hpp>

#include <algorithm>
#include <map>
#include <queue>
#include <unordered_map>

namespace timewarp {
namespace {

using detail::LinkDirection;

constexpr std::size_t no_parcel = SIZE_MAX;
constexpr int max_reads_in_vain = 100;

} // namespace

class SimulatedNetwork::Impl {
    /// A datagram that is under way or unread.
    struct Parcel {
        Address from;
        std::size_t size = 0;
        std::size_t next = no_parcel; // In its inbox, or among the spare ones.
        std::array<std::byte, max_datagram_bytes> bytes{};
    };

    /// An endpoint's unread parcels, oldest first.
    struct Inbox {
        std::size_t first = no_parcel;
        std::size_t last = no_parcel;
        std::size_t count = 0;
        int reads_in_vain = 0; // While datagrams waited for a clock that nobody had moved.
    };

    /// A parcel's coming out of a link: into `then`, or else into the inbox.
    struct Hop {
        Time due{};
        std::uint64_t order = 0;
        std::size_t parcel = 0;
        LinkDirection* then = nullptr;
        Inbox* inbox = nullptr;

        bool operator>(const Hop& other) const {
            return std::tie(due, order) > std::tie(other.due, other.order);
        }
    };

public:
    class Endpoint final : public Transport {
    public:
        Endpoint(Impl& network, const Address& address)
            : up(network.seed_for(address, {})), down(network.seed_for({}, address)), network_(network),
              address_(address) {}

        [[nodiscard]] Address local_address() const override { return address_; }

        LinkDirection up;
        LinkDirection down;
        Inbox inbox;

    private:
        bool try_send(const Address& to, ByteView bytes) override {
            network_.post(*this, to, bytes);
            return true;
        }

        Arrival try_receive(std::span<std::byte> buffer) override {
            const Parcel* parcel = network_.collect(inbox);
            if (parcel == nullptr) return {};
            std::copy_n(parcel->bytes.begin(), parcel->size, buffer.begin());
            return {Arrival::Kind::datagram, parcel->from, parcel->size};
        }

        Impl& network_;
        Address address_;
    };

    explicit Impl(std::uint64_t seed) : seed_(seed) {}

    Endpoint& add_endpoint() {
        const std::size_t number = endpoints_.size() + 1;
        const auto octet = [&](unsigned shift) { return static_cast<std::uint8_t>(number >> shift); };
        const Address address = Address::ipv4({10, octet(16), octet(8), octet(0)}, 7777);
        return endpoints_.try_emplace(address, *this, address).first->second;
    }

    Endpoint& endpoint(const Address& address) {
        const auto found = endpoints_.find(address);
        if (found == endpoints_.end()) {
            detail::fail(to_string(address), " is not on this network. Pass an endpoint's local_address().");
        }
        return found->second;
    }

    LinkDirection* find_direct(const Address& from, const Address& to) {
        const auto found = direct_.find({from, to});
        return found == direct_.end() ? nullptr : &found->second;
    }

    void join(const Address& from, const Address& to, const LinkOptions& link, const LinkTrace& trace) {
        const LinkDirection* old = find_direct(endpoint(from).local_address(), endpoint(to).local_address());
        LinkDirection direction = old != nullptr ? *old : LinkDirection(seed_for(from, to));
        direction.configure(link, trace);
        direct_.insert_or_assign({from, to}, std::move(direction));
    }

    void advance_to(Time now) {
        driven_ = true;
        now_ = std::max(now_, now);
        run_due_hops();
    }

    [[nodiscard]] Time now() const noexcept { return now_; }

private:
    void run_due_hops() {
        while (!hops_.empty() && hops_.top().due <= now_) {
            const Hop hop = hops_.top();
            hops_.pop();
            if (hop.then != nullptr) {
                cross(*hop.then, hop.due, {.parcel = hop.parcel, .inbox = hop.inbox});
            } else {
                deliver(hop);
            }
        }
    }

    [[nodiscard]] std::uint64_t seed_for(const Address& from, const Address& to) const {
        return detail::mix_pair(detail::mix_pair(seed_, from.hash()), to.hash());
    }

    void post(Endpoint& sender, const Address& to, ByteView bytes) {
        Hop hop{.parcel = new_parcel()};
        Parcel& parcel = parcels_[hop.parcel];
        parcel.from = sender.local_address();
        parcel.size = bytes.size();
        std::ranges::copy(bytes, parcel.bytes.begin());

        LinkDirection* const direct = find_direct(parcel.from, to);
        if (const auto receiver = endpoints_.find(to); receiver != endpoints_.end()) {
            hop.inbox = &receiver->second.inbox;
            if (direct == nullptr) hop.then = &receiver->second.down;
        }
        cross(direct != nullptr ? *direct : sender.up, now_, hop);
        run_due_hops();
    }

    /// Puts the hop's parcel into a link, and schedules whatever will come out.
    void cross(LinkDirection& link, Time now, Hop hop) {
        const std::size_t original = hop.parcel;
        const auto exits =
            link.enter(now, std::span(parcels_[original].bytes).first(parcels_[original].size));
        if (exits.count == 0) recycle(original);
        for (std::size_t i = 0; i < exits.count; ++i) {
            if (i > 0) {
                hop.parcel = new_parcel();
                parcels_[hop.parcel] = parcels_[original];
            }
            hop.due = exits.times[i];
            hop.order = next_order_++;
            hops_.push(hop);
        }
    }

    void deliver(const Hop& hop) {
        if (hop.inbox == nullptr || hop.inbox->count == max_unread) return recycle(hop.parcel);
        Inbox& inbox = *hop.inbox;
        (inbox.count++ == 0 ? inbox.first : parcels_[inbox.last].next) = hop.parcel;
        inbox.last = hop.parcel;
    }

    /// The oldest unread parcel, valid until the next post().
    const Parcel* collect(Inbox& inbox) {
        if (inbox.count == 0) {
            if (!driven_ && !hops_.empty() && ++inbox.reads_in_vain > max_reads_in_vain) {
                detail::fail("a SimulatedNetwork's clock has never moved, so its datagrams cannot arrive. "
                             "Call network.advance_to(now) before each round of updates, or at least once.");
            }
            return nullptr;
        }
        --inbox.count;
        const std::size_t parcel = std::exchange(inbox.first, parcels_[inbox.first].next);
        recycle(parcel);
        return &parcels_[parcel];
    }

    std::size_t new_parcel() {
        if (spare_ != no_parcel) return std::exchange(spare_, parcels_[spare_].next);
        parcels_.emplace_back();
        return parcels_.size() - 1;
    }

    void recycle(std::size_t parcel) { parcels_[parcel].next = std::exchange(spare_, parcel); }

    /// With room to start with, an ordinary match never sets a new record that would make a vector grow.
    template <class T> static std::vector<T> roomy() {
        std::vector<T> values;
        values.reserve(1024);
        return values;
    }

    std::uint64_t seed_;
    Time now_{};
    bool driven_ = false;
    std::unordered_map<Address, Endpoint> endpoints_;
    std::map<std::pair<Address, Address>, LinkDirection> direct_;
    std::vector<Parcel> parcels_ = roomy<Parcel>();
    std::size_t spare_ = no_parcel;
    std::priority_queue<Hop, std::vector<Hop>, std::greater<>> hops_{std::greater<>{}, roomy<Hop>()};
    std::uint64_t next_order_ = 0;
};

SimulatedNetwork::SimulatedNetwork(std::uint64_t seed) : impl_(std::make_unique<Impl>(seed)) {}
SimulatedNetwork::SimulatedNetwork(SimulatedNetwork&&) noexcept = default;
SimulatedNetwork& SimulatedNetwork::operator=(SimulatedNetwork&&) noexcept = default;
SimulatedNetwork::~SimulatedNetwork() = default;

Transport& SimulatedNetwork::add_endpoint(const LinkOptions& link) {
    Transport& endpoint = impl_->add_endpoint();
    set_link(endpoint.local_address(), link);
    return endpoint;
}

void SimulatedNetwork::set_link(const Address& endpoint, const LinkOptions& link) {
    impl_->endpoint(endpoint).up.configure(link, link.trace_up);
    impl_->endpoint(endpoint).down.configure(link, link.trace_down);
}

void SimulatedNetwork::set_link(const Address& a, const Address& b, const LinkOptions& link) {
    impl_->join(a, b, link, link.trace_up);
    impl_->join(b, a, link, link.trace_down);
}

void SimulatedNetwork::advance_to(Time now) {
    impl_->advance_to(now);
}

Time SimulatedNetwork::now() const noexcept {
    return impl_->now();
}

LinkTraffic SimulatedNetwork::traffic(const Address& endpoint) const {
    return {impl_->endpoint(endpoint).up.traffic(), impl_->endpoint(endpoint).down.traffic()};
}

LinkTraffic SimulatedNetwork::traffic(const Address& a, const Address& b) const {
    const LinkDirection* up = impl_->find_direct(a, b);
    if (up == nullptr) {
        detail::fail(to_string(a), " and ", to_string(b),
                     " have no direct link. Call set_link(a, b, link) first.");
    }
    return {up->traffic(), impl_->find_direct(b, a)->traffic()};
}

} // namespace timewarp
