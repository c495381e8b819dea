#pragma once

#include "pitch/cli/options.hpp"

#include <timewarp/record/recorder.hpp>
#include <timewarp/session/client.hpp>

#include <optional>

namespace pitch {

struct VirtualClient;

/// The file of --record. Without that flag it writes nothing.
class RecordFile {
public:
    explicit RecordFile(const CommonArguments& arguments);

    void follow(const tw::Timeline& timeline);
    /// Notes each update of the client, which must have no more once this has gone.
    void follow(VirtualClient& client);
    /// Call it after each update, with all that the session has sent and received.
    void note(const tw::Timeline& timeline, const tw::Traffic& sent, const tw::Traffic& received);
    void note(const tw::Client& client);
    void note(const tw::Desync& desync);

    /// Throws if the recording stopped early.
    void close();

private:
    std::optional<tw::Recorder> recorder_;
};

} // namespace pitch
