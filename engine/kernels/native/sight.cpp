#include <bitset>

#include "senses.h"

namespace senses {
namespace {

enum Part { kHead, kChest, kLeftShoulder, kRightShoulder, kKnees, kParts };  // as in systems.world.anatomy

using Pairs = Column<const int64_t, 2>;  // an observer's row, and another's
using Parts = std::bitset<kParts>;

nb::object as_array(const std::vector<std::array<int64_t, 2>>& pairs) {
    NewArray<int64_t, 2> made(pairs.size());
    for (size_t index = 0; index < pairs.size(); ++index)
        made.cells(index, 0) = pairs[index][0], made.cells(index, 1) = pairs[index][1];
    return made.array;
}

// Each observer that is not blind, with each living body of another team that is within its range, and in its field
// of view or within `touch_range`.
nb::object pairs_in_view(const BodyTable& bodies, Indices observers, double now, double touch_range) {
    std::vector<Places> strangers(bodies.teams());  // by the team to which they are strangers
    for (size_t row = 0; row < bodies.rows; ++row) {
        for (size_t team = 0; bodies.alive(row) && team < strangers.size(); ++team)
            if (team != bodies.team_of(row)) strangers[team].add(row, at(bodies.position, row));
    }
    std::vector<std::array<int64_t, 2>> pairs;
    for (size_t index = 0; index < observers.shape(0); ++index) {
        const size_t row = checked(observers(index), bodies.rows);
        if (bodies.blind_until(row) > now) continue;
        const Point feet = at(bodies.position, row);
        const View view = bodies.view(row);
        strangers[bodies.team_of(row)].each_near(feet, bodies.range(row), [&](size_t other) {
            const Point offset = at(bodies.position, other) - feet;
            const double distance = level_length(offset);
            if ((view.holds(offset, distance) | (distance < touch_range)) & (distance < bodies.range(row)))
                pairs.push_back({int64_t(row), int64_t(other)});
        });
    }
    return as_array(pairs);
}

// The pairs in which the other is within `close_range`, is being aimed at, or shows one of the points. An observer in
// a team of under `least_team` keeps all of its own. `heights` are shares of the eye height.
nb::object glimpsed_pairs(const BodyTable& bodies, Pairs given, In<> heights, In<> sides, double close_range,
                          int64_t least_team, nb::callable hidden) {
    const size_t points = common_rows(heights, sides);
    std::vector<std::array<int64_t, 2>> pairs;
    std::vector<char> is_far;
    Rays rays(given.shape(0) * points);
    for (size_t index = 0; index < given.shape(0); ++index) {
        const size_t row = checked(given(index, 0), bodies.rows), other = checked(given(index, 1), bodies.rows);
        const Point eye = bodies.eye(row), offset = at(bodies.position, other) - eye;
        pairs.push_back({int64_t(row), int64_t(other)});
        is_far.push_back(offset[0] * offset[0] + offset[1] * offset[1] >= close_range * close_range &&
                      bodies.aim_target(row) != bodies.id(other) && bodies.team_size(row) >= least_team);
        if (!is_far.back()) continue;
        const Figure figure(eye, at(bodies.position, other));
        for (size_t point = 0; point < points; ++point)
            rays.add(eye, figure.point(bodies.eye_height(other) * heights(point), sides(point)));
    }
    const bool* is_hidden = rays.ask<bool>(hidden);
    size_t kept = 0;
    for (size_t index = 0; index < pairs.size(); ++index) {
        bool shows = !is_far[index];
        for (size_t point = 0; is_far[index] && point < points; ++point) shows |= !*is_hidden++;
        if (shows) pairs[kept++] = pairs[index];
    }
    pairs.resize(kept);
    return as_array(pairs);
}

struct Look {
    size_t observer, other;
    Point eye, points[kParts];
    double distance;
    Parts shown, marked;  // in view; and to be aimed at
    bool hittable;
    Point aim_point;
};

template <class Test>
void drop_if(std::vector<Look>& looks, Test test) {
    looks.erase(std::remove_if(looks.begin(), looks.end(), test), looks.end());
}

// A point shows if the observer's range, cut down by the clearness of the ray, still reaches the body.
void find_shown(const BodyTable& bodies, std::vector<Look>& looks, nb::handle clearness) {
    Rays rays(looks.size() * kParts);
    for (const Look& look : looks)
        for (const Point& point : look.points) rays.add(look.eye, point);
    const double* share = rays.ask<double>(clearness);
    for (Look& look : looks)
        for (int part = 0; part < kParts; ++part)
            look.shown[part] = *share++ * bodies.range(look.observer) > look.distance;
}

// A shoulder alone counts only if the arm beside it shows too: `arm` times as far out, at the height of the chest.
void discount_pinholes(std::vector<Look>& looks, double arm, nb::handle hidden) {
    std::vector<std::pair<Look*, Part>> doubtful;
    Rays rays;
    for (Look& look : looks) {
        if (look.shown[kHead] || look.shown[kChest] || look.shown[kKnees]) continue;
        for (Part shoulder : {kLeftShoulder, kRightShoulder}) {
            if (!look.shown[shoulder]) continue;
            const Point chest = look.points[kChest], out = (look.points[shoulder] - chest) * arm;
            doubtful.emplace_back(&look, shoulder);
            rays.add(look.eye, chest + Point{out[0], out[1], 0});
        }
    }
    const bool* is_hidden = rays.ask<bool>(hidden);
    for (auto [look, shoulder] : doubtful) look->shown[shoulder] = !*is_hidden++;
}

// Each observer keeps `most`: the one that it is aiming at, then the nearest enemies, then the nearest others.
void keep_tracked(const BodyTable& bodies, std::vector<Look>& looks, size_t most) {
    std::vector<std::tuple<bool, bool, double, size_t>> ranked;
    for (size_t first = 0, end = 0; first < looks.size(); first = end) {
        const size_t observer = looks[first].observer;
        while (end < looks.size() && looks[end].observer == observer) ++end;
        if (end - first <= most) continue;
        ranked.clear();
        for (size_t index = first; index < end; ++index) {
            const size_t other = looks[index].other;
            ranked.emplace_back(bodies.aim_target(observer) != bodies.id(other), !bodies.is_hostile(observer, other),
                                sortable(looks[index].distance), index);
        }
        std::sort(ranked.begin(), ranked.end());
        for (size_t rank = most; rank < ranked.size(); ++rank) looks[std::get<3>(ranked[rank])].shown.reset();
    }
    drop_if(looks, [](const Look& look) { return look.shown.none(); });
}

// The parts that can be hit are marked, or else those in view. With no `hittable` to ask, all in view can be hit.
void mark_parts(std::vector<Look>& looks, nb::handle hittable) {
    Rays rays;
    for (Look& look : looks) {
        look.marked = look.shown, look.hittable = true;
        for (int part = 0; !hittable.is_none() && part < kParts; ++part)
            if (look.shown[part]) rays.add(look.eye, look.points[part]);
    }
    const bool* can_be_hit = rays.ask<bool>(hittable);
    if (!can_be_hit) return;
    for (Look& look : looks) {
        Parts clear;
        for (int part = 0; part < kParts; ++part) clear[part] = look.shown[part] && *can_be_hit++;
        look.hittable = clear.any();
        if (look.hittable) look.marked = clear;
    }
}

// The middle of the marked parts. Unless the chest is one, that may lie behind whatever is between them, and then the
// first of `best_first` that is marked is taken.
void find_aim_points(std::vector<Look>& looks, const std::vector<int64_t>& best_first, nb::handle shielded) {
    std::vector<Look*> split;
    Rays rays;
    for (Look& look : looks) {
        Point sum{};
        for (int part = 0; part < kParts; ++part)
            if (look.marked[part]) sum = sum + look.points[part];
        const double count = double(look.marked.count());
        look.aim_point = {sum[0] / count, sum[1] / count, sum[2] / count};
        if (!look.hittable || count == 1 || look.marked[kChest]) continue;
        split.push_back(&look);
        rays.add(look.eye, look.aim_point);
    }
    const bool* is_shielded = rays.ask<bool>(shielded);
    for (Look* look : split) {
        if (!*is_shielded++) continue;
        const auto best = std::find_if(best_first.begin(), best_first.end(),
                                       [&](int64_t part) { return look->marked[checked(part, kParts)]; });
        if (best != best_first.end()) look->aim_point = look->points[*best];
    }
}

// A full look for each pair, which come in order of observer. `sight` is the line-of-sight service.
std::vector<Sighting> make_out(const BodyTable& bodies, Pairs pairs, nb::handle sight, In<> heights, In<> sides,
                               double arm, const std::vector<int64_t>& best_first, size_t most_tracked) {
    if (common_rows(heights, sides) != kParts) throw std::invalid_argument("a body has five points");
    std::vector<Look> looks(pairs.shape(0));
    for (size_t index = 0; index < looks.size(); ++index) {
        Look& look = looks[index];
        look.observer = checked(pairs(index, 0), bodies.rows), look.other = checked(pairs(index, 1), bodies.rows);
        look.eye = bodies.eye(look.observer), look.distance = length(bodies.eye(look.other) - look.eye);
        const Figure figure(look.eye, at(bodies.position, look.other));
        for (int part = 0; part < kParts; ++part)
            look.points[part] = figure.point(bodies.eye_height(look.other) * heights(part), sides(part));
    }
    find_shown(bodies, looks, nb::getattr(sight, "clearness"));
    discount_pinholes(looks, arm, nb::getattr(sight, "hidden"));
    drop_if(looks, [](const Look& look) { return look.shown.none(); });
    keep_tracked(bodies, looks, most_tracked);
    mark_parts(looks, nb::cast<bool>(sight.attr("has_shields")) ? nb::getattr(sight, "hittable") : nb::none());
    find_aim_points(looks, best_first, nb::getattr(sight, "shielded"));
    std::vector<Sighting> seen;
    seen.reserve(looks.size());
    for (const Look& look : looks) {
        const size_t other = look.other;
        seen.push_back({int64_t(look.observer), bodies.id(other), bodies.is_hostile(look.observer, other),
                        look.hittable, look.marked[kHead], at(bodies.position, other), bodies.eye(other),
                        at(bodies.velocity, other), look.aim_point, bodies.full_health(other),
                        double(look.shown.count()) / int(kParts)});
    }
    return seen;
}

// Sets `watched` for those of `cells` whose places the looker can make out at `height` above them. A place must be
// `edge` degrees and `width` metres inside its view, and `clearance` from each of `avoided`.
void watch_cells(const BodyTable& bodies, int64_t looker, Indices cells, In<3> places, double height, double edge,
                 double width, const std::vector<Point>& avoided, double clearance, nb::callable clearness,
                 Column<bool> watched) {
    const size_t row = checked(looker, bodies.rows), count = common_rows(places, watched);
    const Point eye = bodies.eye(row);
    const View view = bodies.view(row, edge);
    const double range = bodies.range(row);
    std::vector<std::pair<size_t, double>> ahead;
    Rays rays;
    for (size_t index = 0; index < cells.shape(0); ++index) {
        const size_t cell = checked(cells(index), count);
        if (watched(cell)) continue;
        const Point head = raised(at(places, cell), height);
        const double metres = level_length(head - eye);
        if (!view.holds(head - eye, metres) || metres <= width || metres >= range - width) continue;
        const auto is_near = [&](const Point& other) { return length(other - head) < clearance; };
        if (std::any_of(avoided.begin(), avoided.end(), is_near)) continue;
        ahead.emplace_back(cell, metres);
        rays.add(eye, head);
    }
    const double* share = rays.ask<double>(clearness);
    for (const auto& [cell, metres] : ahead) watched(cell) = *share++ * range > metres;
}

template <Point Sighting::* field>
std::tuple<double, double, double> as_tuple(const Sighting& sighting) {
    return {(sighting.*field)[0], (sighting.*field)[1], (sighting.*field)[2]};
}

}  // namespace
}  // namespace senses

void bind_sight(nb::module_& module) {
    using namespace senses;
    nb::class_<Sighting>(module, "Sighting")
        .def_ro("observer", &Sighting::observer)
        .def_ro("entity", &Sighting::entity)
        .def_ro("hostile", &Sighting::hostile)
        .def_ro("hittable", &Sighting::hittable)
        .def_ro("head_is_marked", &Sighting::head_is_marked)
        .def_ro("shown", &Sighting::shown)
        .def_prop_ro("position", as_tuple<&Sighting::position>)
        .def_prop_ro("eye", as_tuple<&Sighting::eye>)
        .def_prop_rw("aim_point", as_tuple<&Sighting::aim_point>,
                     [](Sighting& sighting, const Point& point) { sighting.aim_point = point; });
    module.def("pairs_in_view", pairs_in_view);
    module.def("glimpsed_pairs", glimpsed_pairs);
    module.def("make_out", make_out);
    module.def("watch_cells", watch_cells, "bodies"_a, "looker"_a, "cells"_a, "places"_a, "height"_a, "edge"_a,
               "width"_a, "avoided"_a, "clearance"_a, "clearness"_a, "watched"_a.noconvert());
}
