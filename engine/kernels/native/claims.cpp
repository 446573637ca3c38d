// What each bot that is due to think has to be told of its own body and its cover.
#include "rays.h"

namespace {

using Flags = Column<const bool>;

constexpr int64_t kNoSpot = -1;  // as in `components`

// For each of `rows`, a number that changes when its body has news. A fresh wound is news on every `tick`.
std::vector<int64_t> news_codes(Indices rows, int64_t tick, In<> hurt_at, double hurt_since, In<> shot_at,
                                double shot_since, In<> suppression, double pinning, Flags reloading, Flags in_view,
                                Indices progress) {
    const size_t count = common_rows(hurt_at, shot_at, suppression, reloading, in_view, progress);
    std::vector<int64_t> codes(rows.shape(0));
    for (size_t each = 0; each < codes.size(); ++each) {
        const size_t row = checked(rows(each), count);
        const uint64_t flags = (shot_at(row) > shot_since) << 7 | (suppression(row) >= pinning) << 6 |
                               reloading(row) << 5 | in_view(row) << 4;
        codes[each] = int64_t(flags + uint64_t(progress(row)) + (hurt_at(row) > hurt_since ? uint64_t(tick) << 8 : 0));
    }
    return codes;
}

// For each of `rows` that has a spot: whether its threat sees the spot at `crowns[shape]` above it, and whether the
// body is keeping down within `settled` of it with its head and its chest unseen. `chest` is a share of the eye height.
void check_claims(Indices rows, Indices spot, In<3> place, In<3> threat, Flags arrived, Flags peeking, In<3> feet,
                  In<> eye_height, Flags crouched, Indices shape, In<> crowns, double chest, double settled,
                  nb::callable are_hidden, Column<bool> hidden, Column<bool> in_view) {
    const size_t count =
        common_rows(spot, place, threat, arrived, peeking, feet, eye_height, crouched, shape, hidden, in_view);
    std::vector<std::pair<size_t, bool>> claims;
    Rays rays;
    for (size_t each = 0; each < rows.shape(0); ++each) {
        const size_t row = checked(rows(each), count);
        if (spot(row) == kNoSpot) continue;
        const bool is_down = arrived(row) && !peeking(row) && crouched(row) &&
                             level_length(at(feet, row) - at(place, row)) < settled;
        claims.emplace_back(row, is_down);
        rays.add(at(threat, row), raised(at(place, row), crowns(checked(shape(row), crowns.shape(0)))));
        if (!is_down) continue;
        rays.add(at(threat, row), raised(at(feet, row), eye_height(row)));
        rays.add(at(threat, row), raised(at(feet, row), eye_height(row) * chest));
    }
    const bool* blocked = rays.ask<bool>(are_hidden);
    for (const auto [row, is_down] : claims) {
        in_view(row) = !blocked[0];
        hidden(row) = is_down && blocked[1] && blocked[2];
        blocked += is_down ? 3 : 1;
    }
}

}  // namespace

void bind_claims(nb::module_& module) {
    module.def("news_codes", news_codes);
    module.def("check_claims", check_claims, "rows"_a, "spot"_a, "place"_a, "threat"_a, "arrived"_a, "peeking"_a,
               "feet"_a, "eye_height"_a, "crouched"_a, "shape"_a, "crowns"_a, "chest"_a, "settled"_a, "are_hidden"_a,
               "hidden"_a.noconvert(), "in_view"_a.noconvert());
}
