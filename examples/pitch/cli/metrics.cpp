#include "pitch/cli/metrics.hpp"

#include "pitch/cli/text.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

namespace pitch {
namespace {

/// By convention the name of a counter, and of nothing else, ends in _total.
std::string heading(std::string_view name, std::string_view help) {
    return text("# HELP pitch_", name, ' ', help, "\n# TYPE pitch_", name,
                name.ends_with("_total") ? " counter\n" : " gauge\n");
}

std::string metric(std::string_view name, std::string_view help, std::uint64_t value) {
    return text(heading(name, help), "pitch_", name, ' ', value, '\n');
}

std::string dropped_datagrams(const tw::HostStats& host, const tw::TransportStats& transport) {
    std::string lines = heading("dropped_datagrams_total", "Datagrams that were refused, by cause.");
    const auto add = [&](std::string_view cause, std::uint64_t count) {
        lines += text("pitch_dropped_datagrams_total{cause=\"", cause, "\"} ", count, '\n');
    };
    for (std::size_t kind = 0; kind < tw::junk_kinds; ++kind)
        add(to_string(static_cast<tw::Junk>(kind)), host.junk[kind]);
    add("empty", transport.empty);
    add("oversize", transport.oversize);
    return lines;
}

std::string by_client(const tw::Server& server, std::string_view name, std::string_view help,
                      double (*read)(const tw::RemoteClientStats&)) {
    std::string lines = heading(name, help);
    for (const tw::ClientId client : server.clients()) {
        lines += text("pitch_", name, "{client=\"", client, "\"} ", read(*server.stats(client)), '\n');
    }
    return lines;
}

} // namespace

std::string metrics_text(const tw::Server& server, const tw::Host& host, const tw::Transport& transport) {
    using Client = const tw::RemoteClientStats&;
    const tw::ServerStats stats = server.stats();
    const tw::HostStats traffic = host.stats();
    return metric("frames_total", "Frames simulated.", stats.frames) +
           metric("dropped_frames_total", "Frames given up for lack of time.", stats.dropped_frames) +
           metric("clients", "Clients connected.", stats.clients) +
           metric("inputs_total", "Player-frames of synchronised clients.", stats.inputs.simulated) +
           metric("late_inputs_total", "Player-frames that had to be guessed.", stats.inputs.late) +
           metric("sent_bytes_total", "Bytes sent, with IP and UDP headers.", traffic.sent.bytes) +
           metric("received_bytes_total", "Bytes received, with IP and UDP headers.",
                  traffic.received.bytes) +
           metric("malformed_packets_total", "Packets from clients that could not be read.",
                  stats.malformed) +
           dropped_datagrams(traffic, transport.stats()) +
           by_client(server, "client_round_trip_seconds", "The smoothed round trip.",
                     [](Client client) { return to_seconds(client.link.round_trip); }) +
           by_client(server, "client_jitter_seconds", "The round trip's mean deviation.",
                     [](Client client) { return to_seconds(client.link.jitter); }) +
           by_client(server, "client_loss_ratio", "Packets to the client that were lost lately.",
                     [](Client client) { return client.link.loss; }) +
           by_client(server, "client_late_inputs_total", "Player-frames that had to be guessed.",
                     [](Client client) { return static_cast<double>(client.inputs.late); }) +
           by_client(server, "client_lean", "1 while the client has lean replication.",
                     [](Client client) { return client.replication == tw::Replication::lean ? 1.0 : 0.0; }) +
           by_client(server, "client_repairs_total", "Repairs sent for a checksum that differed.",
                     [](Client client) { return static_cast<double>(client.repairs); });
}

std::optional<tw::Failure> replace_file(const std::string& path, const std::string& contents) {
    const auto failure = [&](const std::string& cause) {
        return tw::Failure{text("cannot write \"", path, "\": ", cause)};
    };
    // A rename would put a plain file in the place of a device or a pipe.
    std::error_code error;
    if (std::filesystem::is_other(path, error)) return failure("it is not a regular file");

    const std::string draft = path + ".new";
    std::ofstream file(draft, std::ios::binary);
    file << contents;
    file.close();
    if (file) {
        std::filesystem::rename(draft, path, error);
    } else {
        error = {errno, std::generic_category()};
    }
    if (!error) return std::nullopt;
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    return failure(error.message());
}

} // namespace pitch
