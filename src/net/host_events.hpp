#pragma once

#include <timewarp/net/host.hpp>

#include <vector>

namespace timewarp::detail {

/// A host's events and their bytes. New ones gather out of sight, so the published ones never move.
class HostEvents {
public:
    /// Room for a few updates' worth of a client's traffic, so that only a long stall makes it grow.
    explicit HostEvents(std::size_t connections) {
        for (Batch* batch : {&gathering_, &published_}) {
            batch->events.reserve(64 + 8 * connections);
            batch->bytes.reserve((16 + connections) * max_datagram_bytes);
        }
    }

    void add(const HostEvent& event) {
        gathering_.events.push_back(event);
        gathering_.bytes.insert(gathering_.bytes.end(), event.bytes.begin(), event.bytes.end());
    }

    /// Replaces the published events with those added since the last call.
    void publish() {
        std::swap(gathering_, published_);
        gathering_.events.clear();
        gathering_.bytes.clear();

        ByteView rest = published_.bytes;
        for (HostEvent& event : published_.events) {
            event.bytes = rest.first(event.bytes.size());
            rest = rest.subspan(event.bytes.size());
        }
    }

    [[nodiscard]] std::span<const HostEvent> published() const noexcept { return published_.events; }

private:
    struct Batch {
        std::vector<HostEvent> events; // While gathering, only the size of their `bytes` means anything.
        Bytes bytes;
    };

    Batch gathering_;
    Batch published_;
};

} // namespace timewarp::detail
