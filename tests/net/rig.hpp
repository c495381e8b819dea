#pragma once

#include "support/check.hpp"

#include <timewarp/net/host.hpp>
#include <timewarp/net/simulated_network.hpp>

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <vector>

template <> struct doctest::StringMaker<timewarp::DisconnectReason> {
    static String convert(timewarp::DisconnectReason reason) {
        return std::string(to_string(reason)).c_str();
    }
};

namespace timewarp::test {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

inline ByteView bytes_of(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string text_of(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Everything that waits at a transport.
inline Texts drain(Transport& transport) {
    Texts texts;
    while (const auto datagram = transport.receive()) texts.push_back(text_of(datagram->bytes));
    return texts;
}

/// Checks that a Result failed with a message that contains `words`.
#define CHECK_FAILURE(result, words)                                                                         \
    CHECK(doctest::String((result).error().c_str()) == doctest::Contains(words))

/// A transport that keeps a copy of all that is sent through it, and can hold traffic back.
class Tap final : public Transport {
public:
    explicit Tap(Transport& transport) : inner(transport) {}
    [[nodiscard]] Address local_address() const override { return inner.local_address(); }

    Transport& inner;
    Texts sent;
    bool mute = false; ///< What is sent is copied but goes nowhere.
    bool deaf = false; ///< What arrives is left in `inner`.

private:
    bool try_send(const Address& to, ByteView bytes) override {
        sent.push_back(text_of(bytes));
        return mute || inner.send(to, bytes);
    }

    Arrival try_receive(std::span<std::byte> buffer) override {
        const auto datagram = deaf ? std::nullopt : inner.receive();
        if (!datagram) return {};
        std::ranges::copy(datagram->bytes, buffer.begin());
        return {Arrival::Kind::datagram, datagram->from, datagram->bytes.size()};
    }
};

/// A host, its transport, and all that it has reported.
struct Node {
    explicit Node(Transport& transport) : tap(transport) {}

    [[nodiscard]] Address address() const { return tap.local_address(); }
    [[nodiscard]] std::uint64_t dropped(Junk kind) const { return host->stats().dropped(kind); }
    [[nodiscard]] bool connected() const { return host->stats().connections > 0; }

    void update(Time now) {
        host->update(now);
        for (const HostEvent& event : host->events()) {
            if (event.kind == HostEvent::Kind::payload) {
                payloads.push_back(text_of(event.bytes));
            } else if (event.kind == HostEvent::Kind::connected) {
                joined.push_back(event.client);
                user_data = text_of(event.bytes);
            } else {
                ends.push_back(event.reason);
            }
        }
    }

    Tap tap;
    std::unique_ptr<Host> host;
    std::vector<ClientId> joined;
    std::string user_data;
    Texts payloads;
    std::vector<DisconnectReason> ends;
};

inline std::vector<DisconnectReason> only(DisconnectReason reason) {
    return {reason};
}

/// Hosts on a simulated network, updated a hundred times a second.
struct Rig {
    explicit Rig(std::uint64_t seed = 1) : network(seed) {}

    Node& add(const LinkOptions& link = {}) { return nodes.emplace_back(network.add_endpoint(link)); }

    void run(Duration length) {
        for (const Time end = network.now() + length; network.now() < end;) {
            network.advance_to(network.now() + 10ms);
            for (Node& node : nodes) {
                if (node.host) node.update(network.now());
            }
        }
    }

    /// Sends to the server from `from`'s address, behind its host's back.
    void inject(Node& from, std::string_view datagram) const {
        from.tap.inner.send(server.address(), bytes_of(datagram));
    }

    SimulatedNetwork network;
    std::deque<Node> nodes;
    Node& server = add();
};

/// The pair of hosts that host_contract_test.cpp is linked with.
std::unique_ptr<Host> make_tested_server(Transport& transport, const HostOptions& options);
std::unique_ptr<Host> make_tested_client(Transport& transport, const Address& server, ClientId id,
                                         const HostOptions& options, ByteView user_data);

} // namespace timewarp::test
