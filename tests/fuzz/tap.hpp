#pragma once

#include "fuzz/script.hpp"

#include <timewarp/net/transport.hpp>

#include <algorithm>
#include <deque>
#include <functional>

namespace fuzz {

/// A transport that gives what is sent to a function, and receives what it is handed.
class Tap final : public tw::Transport {
public:
    [[nodiscard]] static tw::Address address_of(std::size_t machine) {
        return tw::Address::ipv4({192, 0, 2, 1}, static_cast<std::uint16_t>(machine + 1));
    }

    [[nodiscard]] static std::size_t machine_at(const tw::Address& address) { return address.port() - 1U; }

    explicit Tap(std::size_t machine) : machine_(machine) {}

    [[nodiscard]] tw::Address local_address() const override { return address_of(machine_); }

    void deliver(std::size_t from, tw::ByteView bytes) { waiting_.emplace_back(from, copy_of(bytes)); }

    std::function<void(std::size_t to, tw::ByteView)> on_send;

private:
    bool try_send(const tw::Address& to, tw::ByteView bytes) override {
        if (on_send) on_send(machine_at(to), bytes);
        return true;
    }

    Arrival try_receive(std::span<std::byte> buffer) override {
        if (waiting_.empty()) return {};
        const auto [from, bytes] = std::move(waiting_.front());
        waiting_.pop_front();
        const std::size_t size = std::min(bytes.size(), buffer.size());
        std::copy_n(bytes.begin(), size, buffer.begin());
        return {Arrival::Kind::datagram, address_of(from), size};
    }

    std::size_t machine_;
    std::deque<std::pair<std::size_t, tw::Bytes>> waiting_;
};

} // namespace fuzz
