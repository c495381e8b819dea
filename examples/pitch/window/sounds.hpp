#pragma once

#include "pitch/window/cue.hpp"

#include <vector>

namespace pitch {

/// A tiny synthesiser with a tone for each effect. Without a sound device it does nothing.
class Sounds {
public:
    Sounds();
    Sounds(const Sounds&) = delete;
    Sounds& operator=(const Sounds&) = delete;
    ~Sounds();

    /// Plays a tone when an effect starts, and fades it out at once if the effect is cancelled.
    void take(const Cue& cue);

    /// A pitch that glides while its loudness falls to nothing.
    struct Tone {
        float first_hertz;
        float last_hertz;
        float seconds;
        float loudness;
        float overtone; ///< The share of the third harmonic, which makes it harsher.
    };

private:
    struct Voice {
        std::uint64_t effect;
        Tone tone;
        float pan; ///< From -1 at the left to 1.
        float age = 0;
        float phase = 0;
        bool cancelled = false;
    };

    void mix(std::span<float> stereo);

    SDL_AudioDeviceID device_ = 0;
    std::vector<Voice> voices_; ///< Shared with the device's thread, under its lock.
};

} // namespace pitch
