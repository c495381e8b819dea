#include "verify/newcomer.hpp"

#include "world/snapshots.hpp"

#include <tuple>
#include <utility>

namespace timewarp::detail {
namespace {

/// A system that tosses a coin of its own looks misled in up to a quarter of single trials.
constexpr int trials = 8;

/// Read-only systems may draw or count, and would take these frames for fresh ones.
Timeline unwatched_twin(const Game& game, TimelineOptions options) {
    options.window = options.horizon = 1;
    return Timeline(without_watches(game), std::move(options));
}

/// A reset leaves alone each value whose encoding is right already, with whatever else that value holds.
void overwrite(Store& store, const SnapshotData& state) {
    for (const StateType& type : store.schema().up_to(Tracking::unsent)) {
        if (type.info.lifetime->stateless) continue;
        const SnapshotColumn& column = state.columns[type.id];
        for (std::size_t row = 0; row < column.ids.size(); ++row) {
            if (void* held = store.column(type.id).modify(column.ids[row]))
                assign_value(type.info, held, column.values[row]);
        }
    }
}

} // namespace

void advance_like(Timeline& twin, const Timeline& original) {
    const Frame frame = twin.frame() + 1;
    // They are those of the same game, so none is refused.
    std::ignore = twin.set_frame_inputs(frame, *original.inputs(frame));
    for (const Edit& edit : original.edits(frame)) std::ignore = twin.edit().apply(edit);
    twin.advance();
}

Newcomer::Newcomer(const Game& game, const Timeline& original)
    : original_(&original), timeline_(unwatched_twin(game, original.options())),
      copied_(original.blank_snapshot()), decoded_(timeline_.blank_snapshot()), running_(timeline_),
      misled_(timeline_) {
    timeline_.listen(*this);
}

bool Newcomer::misled_by_encoding(const FrameTrace& first_run) {
    if (!original_->snapshot_into(copied_, original_->frame() - 1, Coverage::everything())) return false;
    const Bytes encoding = copied_.encode();
    BitReader in(encoding, Floats::any); // Snapshot::decode() would refuse an infinity, which peers may hold.
    if (!decode_snapshot(data_of(decoded_), in)) return false;
    for (int trial = 0; trial < trials; ++trial) {
        run_from(decoded_);
        if (running_.ends_as(first_run)) return false;

        std::swap(running_, misled_);
        run_from(copied_);
        if (!running_.ends_as(first_run)) return false;
    }
    return true;
}

void Newcomer::run_from(const Snapshot& state) {
    std::ignore = timeline_.reset(state, *original_->inputs(state.frame())); // the same game's, so valid
    overwrite(store_of(timeline_.world()), data_of(state));
    running_.clear();
    advance_like(timeline_, *original_);
    running_.set_end(timeline_, timeline_.frame());
}

} // namespace timewarp::detail
