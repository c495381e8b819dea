#include "sync/lean/edit_relay.hpp"

#include "world/snapshots.hpp"

#include <timewarp/game/game.hpp>

namespace timewarp::detail {

Game interposed(const Game& game, std::shared_ptr<Interposer> interposer) {
    Game copy = game;
    copy.local<Interposer>("lean replication", [one = std::move(interposer)] { return one; },
                           {.scratch = true});
    return copy;
}

EditTap::EditTap(const Rules& rules, const Log& log)
    : log_(&log), coder_(rules.schema), room_(*rules.schema, Tracking::replicated),
      unedited_(make_snapshot(rules.schema)), before_(rules.schema) {
    edits_.reserve(1024);
    room_.give(data_of(unedited_));
}

void EditTap::prepare(const Timeline& timeline) {
    const Frame next = timeline.frame() + 1;
    if (!timeline.edits(next).empty() && timeline.snapshot_into(unedited_, next - 1)) edited_frame_ = next;
}

void EditTap::on_frame(Frame frame, World& world) {
    edits_.clear();
    out_.emplace(edits_).set_limit(max_edit_bytes);
    if (frame != edited_frame_) return;
    store_of(world).merge();
    coder_.write_group(*out_, 0, data_of(unedited_), store_of(world));
    room_.keep(data_of(unedited_));
}

void EditTap::before_authority(World& world) {
    Store& store = store_of(world);
    store.merge();
    take_snapshot(before_, 0, {}, [&](TypeId type) { return store.column(type).view(); });
    room_.keep(before_);
}

void EditTap::after_authority(std::size_t place, World& world) {
    coder_.write_group(*out_, place, before_, store_of(world));
}

ByteView EditTap::take() {
    if (out_->bit_count() == 0) return {};
    EditCoder::write_end(*out_);
    if (!out_->overfull()) return out_->finish();
    if (!std::exchange(warned_, true)) {
        log_->write(LogLevel::warning, {"edits and authority-only systems changed more than 256 KiB in one "
                                        "frame. Lean clients get such a change as a repair, with a desync."});
    }
    return {};
}

EditPlayer::EditPlayer(const Rules& rules, const TimelineOptions& options)
    : coder_(rules.schema), edits_(options.window + options.horizon + 2) {}

void EditPlayer::give(Timeline& timeline, Frame frame, ByteView edits) {
    if (edits.empty()) return;
    room_.fit(edits.size(), edits_, std::identity());
    edits_.claim(frame).assign(edits.begin(), edits.end());
    if (frame <= timeline.frame()) {
        static_cast<void>(timeline.request_rollback(frame - 1)); // it is held, or the inputs had been refused
    }
}

void EditPlayer::on_frame(Frame frame, World& world) {
    const Bytes* edits = edits_.find(frame);
    in_ = BitReader(edits != nullptr ? ByteView(*edits) : ByteView());
    next_place_ = EditCoder::read_place(in_);
    on_place(0, world, nullptr); // The locals hear of these as they do of edits.
}

void EditPlayer::on_place(std::size_t place, World& world, std::vector<Entity>* changed) {
    for (; next_place_ && *next_place_ <= place; next_place_ = EditCoder::read_place(in_)) {
        coder_.read_group(in_, &store_of(world), changed);
    }
}

} // namespace timewarp::detail
