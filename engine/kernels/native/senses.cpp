#include "senses.h"

namespace senses {
namespace {

// For each place, whether it lies in the view of its row's body, on the level.
nb::object in_field_of_view(const BodyTable& bodies, Indices rows, In<3> places) {
    NewArray<bool> ahead(common_rows(rows, places));
    for (size_t index = 0; index < rows.shape(0); ++index) {
        const size_t row = checked(rows(index), bodies.rows);
        const Point offset = at(places, index) - at(bodies.position, row);
        ahead.cells(index) = bodies.view(row).holds(offset, level_length(offset));
    }
    return ahead.array;
}

// Those of `rows` whose feet are nearer than `radius` to the place.
std::vector<size_t> bodies_within(const BodyTable& bodies, Indices rows, const Point& place, double radius) {
    std::vector<size_t> found;
    for (size_t index = 0; index < rows.shape(0); ++index) {
        const size_t row = checked(rows(index), bodies.rows);
        const Point offset = at(bodies.position, row) - place;
        if (dot(offset, offset) < radius * radius) found.push_back(row);
    }
    return found;
}

// Fills `nearest` for a team's bodies that have company: the ids of the others, nearest first, and then nobody.
void rank_nearest(const BodyTable& bodies, int64_t team, bool dead_too) {
    std::vector<std::pair<double, size_t>> by_x, best;
    for (size_t row = 0; row < bodies.rows; ++row) {
        if (bodies.team(row) == team && bodies.has_company(row) && (dead_too || bodies.alive(row)))
            by_x.emplace_back(sortable(bodies.position(row, 0)), row);
    }
    std::sort(by_x.begin(), by_x.end());
    const size_t most = bodies.nearest.shape(1);
    for (size_t index = 0; most && index < by_x.size(); ++index) {
        const size_t row = by_x[index].second;
        // False once this one, and so each that lies beyond it, is too far along x to be among the best.
        const auto consider = [&](size_t mate) {
            const Point offset = at(bodies.position, mate) - at(bodies.position, row);
            if (best.size() == most && offset[0] * offset[0] > best.back().first) return false;
            const std::pair ranked{sortable(dot(offset, offset)), mate};
            if (best.size() == most && best.back() < ranked) return true;
            best.insert(std::upper_bound(best.begin(), best.end(), ranked), ranked);
            if (best.size() > most) best.pop_back();
            return true;
        };
        best.clear();
        bool west = true, east = true;
        for (size_t step = 1; west || east; ++step) {
            west = west && step <= index && consider(by_x[index - step].second);
            east = east && index + step < by_x.size() && consider(by_x[index + step].second);
        }
        for (size_t slot = 0; slot < most; ++slot)
            bodies.nearest(row, slot) = slot < best.size() ? bodies.id(best[slot].second) : kNobody;
    }
}

}  // namespace
}  // namespace senses

void bind_senses(nb::module_& module) {
    using namespace senses;
    nb::class_<BodyTable>(module, "BodyTable").def(nb::init<std::vector<std::vector<bool>>, const nb::kwargs&>());
    nb::class_<ContactTable>(module, "ContactTable").def(nb::init<nb::tuple, const nb::kwargs&>());
    module.def("in_field_of_view", in_field_of_view);
    module.def("bodies_within", bodies_within);
    module.def("rank_nearest", rank_nearest, "bodies"_a, "team"_a, "dead_too"_a);
}
