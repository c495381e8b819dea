#include <timewarp/world/detail/column_view.hpp>

#include <algorithm>
#include <cstring>

namespace timewarp::detail {
namespace {

/// How many ids at the front of the two lists are the same.
std::size_t common_run(std::span<const Entity> a, std::span<const Entity> b) noexcept {
    const std::size_t most = std::min(a.size(), b.size());
    if (a.data() == b.data()) return most;
    constexpr std::size_t block = 256;
    std::size_t run = 0;
    while (run + block <= most && std::memcmp(&a[run], &b[run], block * sizeof(Entity)) == 0) run += block;
    while (run < most && a[run] == b[run]) ++run;
    return run;
}

} // namespace

std::size_t mismatch(const TypeInfo& type, Sameness sameness, const void* a, const void* b,
                     std::size_t count) {
    if (!type.codec || a == b) return count;
    return sameness == Sameness::exact ? type.codec->exact_mismatch(a, b, count)
                                       : type.codec->mismatch(a, b, count);
}

bool visit_differences(ColumnView ours, ColumnView theirs, Sameness sameness, DifferenceVisitor visit) {
    const ValueArray& a = *ours.values;
    const ValueArray& b = *theirs.values;
    std::size_t i = 0;
    std::size_t j = 0;
    while (i < ours.ids.size() || j < theirs.ids.size()) {
        const std::size_t run_end = i + common_run(ours.ids.subspan(i), theirs.ids.subspan(j));
        while (i < run_end) {
            const std::size_t same = mismatch(a.type(), sameness, a[i], b[j], run_end - i);
            i += same;
            j += same;
            if (i == run_end) break;
            if (!visit(ours.ids[i], a[i], b[j])) return false;
            ++i;
            ++j;
        }
        if (i < ours.ids.size() && (j == theirs.ids.size() || ours.ids[i] < theirs.ids[j])) {
            if (!visit(ours.ids[i], a[i], nullptr)) return false;
            ++i;
        } else if (j < theirs.ids.size()) {
            if (!visit(theirs.ids[j], nullptr, b[j])) return false;
            ++j;
        }
    }
    return true;
}

} // namespace timewarp::detail
