#include "pitch/window/sounds.hpp"

#include <algorithm>
#include <cmath>

namespace pitch {
namespace {

constexpr int sample_rate = 48'000;
constexpr float sample_seconds = 1.0F / sample_rate;
constexpr float turn = 2 * pi;
constexpr std::size_t max_voices = 16;
/// A tone takes this long to rise, and about as long to fall when it is cancelled, or it would click.
constexpr float ramp_seconds = 0.004F;

Sounds::Tone tone_of(Cue::Kind kind) {
    switch (kind) {
    case Cue::Kind::kick: return {190, 60, 0.12F, 0.35F, 0.1F};
    case Cue::Kind::dash: return {140, 420, 0.14F, 0.06F, 0.4F};
    case Cue::Kind::throw_dart: return {950, 500, 0.1F, 0.06F, 0};
    case Cue::Kind::hit: return {330, 70, 0.25F, 0.16F, 0.6F};
    case Cue::Kind::shield_taken: return {520, 1100, 0.2F, 0.1F, 0};
    case Cue::Kind::shield_broken: return {1500, 350, 0.25F, 0.1F, 0.3F};
    case Cue::Kind::goal: return {233, 228, 1.4F, 0.2F, 0.7F};
    case Cue::Kind::whistle: break;
    }
    return {2300, 2450, 0.35F, 0.06F, 0};
}

} // namespace

Sounds::Sounds() {
    voices_.reserve(max_voices);
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0) return;
    const SDL_AudioSpec wanted{.freq = sample_rate,
                               .format = AUDIO_F32SYS,
                               .channels = 2,
                               .samples = 512,
                               .callback =
                                   [](void* self, Uint8* bytes, int count) {
                                       static_cast<Sounds*>(self)->mix(
                                           {reinterpret_cast<float*>(bytes), count / sizeof(float)});
                                   },
                               .userdata = this};
    device_ = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
    if (device_ != 0) SDL_PauseAudioDevice(device_, 0);
}

Sounds::~Sounds() {
    if (device_ != 0) SDL_CloseAudioDevice(device_);
}

void Sounds::take(const Cue& cue) {
    if (device_ == 0) return;
    SDL_LockAudioDevice(device_);
    if (cue.phase == tw::EffectPhase::started && voices_.size() < max_voices) {
        voices_.push_back({cue.id, tone_of(cue.kind), cue.position.x / Canvas::extent.x * 0.7F});
    }
    for (Voice& voice : voices_)
        voice.cancelled |= voice.effect == cue.id && cue.phase == tw::EffectPhase::cancelled;
    SDL_UnlockAudioDevice(device_);
}

void Sounds::mix(std::span<float> stereo) {
    std::ranges::fill(stereo, 0.0F);
    for (Voice& voice : voices_) {
        Tone& tone = voice.tone;
        for (std::size_t i = 0; i < stereo.size() && voice.age < tone.seconds; i += 2) {
            const float done = voice.age / tone.seconds;
            const float wave = std::sin(voice.phase) + tone.overtone * std::sin(3 * voice.phase);
            const float sample = wave * tone.loudness * (1 - done) * std::min(1.0F, voice.age / ramp_seconds);
            stereo[i] += sample * (1 - voice.pan) / 2;
            stereo[i + 1] += sample * (1 + voice.pan) / 2;

            const float hertz = std::lerp(tone.first_hertz, tone.last_hertz, done);
            voice.phase = std::fmod(voice.phase + turn * hertz * sample_seconds, turn);
            voice.age += sample_seconds;
            if (voice.cancelled) tone.loudness *= 1 - sample_seconds / ramp_seconds;
        }
    }
    std::erase_if(voices_, [](const Voice& voice) { return voice.age >= voice.tone.seconds; });
}

} // namespace pitch
