// Sums over the candidates of a position query.
#include <vector>

#include "points.h"

namespace {

double squared_distance(const Point& a, const Point& b) { return dot(a - b, a - b); }

// Writes the `ids` of the points within `radius` to the front of `found`, in rising order, and returns how many there
// are. The points are in order of y, and each axis is a column of its own.
size_t points_near(In<> x, In<> y, In<> z, Indices ids, Point centre, double radius, Column<int64_t> found) {
    const size_t rows = common_rows(x, y, z, ids, found);
    const double *first = y.data(), *last = first + rows;
    size_t count = 0;
    const size_t end = std::upper_bound(first, last, centre[1] + radius) - first;
    for (size_t row = std::lower_bound(first, last, centre[1] - radius) - first; row < end; ++row) {
        if (!(std::abs(x(row) - centre[0]) <= radius)) continue;
        if (squared_distance({x(row), y(row), z(row)}, centre) <= radius * radius) found(count++) = ids(row);
    }
    std::sort(found.data(), found.data() + count);
    return count;
}

// Fills each centre's row of `found` with the ids of the points nearest to it, in order. The points are as above.
void nearest_points(In<> x, In<> y, In<> z, Indices ids, In<3> centres, Column<int64_t, -1> found) {
    const size_t rows = common_rows(x, y, z, ids), wanted = found.shape(1);
    if (wanted > rows) throw std::invalid_argument("there are fewer points than are asked for");
    std::vector<std::pair<double, int64_t>> best;
    for (size_t each = 0, count = common_rows(centres, found); wanted && each < count; ++each) {
        const Point centre = at(centres, each);
        double worst = INFINITY;
        const auto keep_the_best = [&] {
            std::nth_element(best.begin(), best.begin() + (wanted - 1), best.end());
            best.resize(wanted);
            worst = best.back().first;
        };
        // False once the row, and so every one beyond it, is too far along y alone.
        const auto visit = [&](size_t row) {
            const double squared = squared_distance({x(row), y(row), z(row)}, centre), along = y(row) - centre[1];
            if (!(squared > worst)) best.emplace_back(std::isnan(squared) ? INFINITY : squared, ids(row));
            if (best.size() == 2 * wanted) keep_the_best();
            return !(along * along > worst);
        };
        best.clear();
        size_t up = std::lower_bound(y.data(), y.data() + rows, centre[1]) - y.data(), down = up;
        while (up < rows || down > 0) {
            if (up < rows && !visit(up++)) up = rows;
            if (down > 0 && !visit(--down)) down = 0;
        }
        keep_the_best();
        std::sort(best.begin(), best.end());
        for (size_t rank = 0; rank < wanted; ++rank) found(each, rank) = best[rank].second;
    }
}

// From each point to one; seen from above if `flat`.
void distances_to(In<3> points, Point to, bool flat, Out<> metres) {
    for (size_t row = 0, rows = common_rows(points, metres); row < rows; ++row) {
        const Point way = to - at(points, row);
        metres(row) = flat ? std::hypot(way[0], way[1]) : length(way);
    }
}

// For each point, the sum of the metres by which each of `others` is nearer to it than `radius`.
void intrusions(In<3> points, In<3> others, double radius, Out<> metres) {
    for (size_t row = 0, rows = common_rows(points, metres); row < rows; ++row) {
        metres(row) = 0;
        for (size_t other = 0; other < others.shape(0); ++other) {
            const double squared = squared_distance(at(points, row), at(others, other));
            if (squared < radius * radius) metres(row) += radius - std::sqrt(squared);
        }
    }
}

// For each point, the cosine of the angle, seen from above, between its normal and the way to its target.
// The targets share the points out in equal runs.
void cosines_towards(In<3> points, In<2> normals, In<3> targets, Out<> cosines) {
    const size_t rows = common_rows(points, normals, cosines), run = rows / std::max<size_t>(targets.shape(0), 1);
    if (run * targets.shape(0) != rows) throw std::invalid_argument("the columns differ in length");
    for (size_t row = 0; row < rows; ++row) {
        const Point target = at(targets, row / run);
        const double x = target[0] - points(row, 0), y = target[1] - points(row, 1);
        cosines(row) = (x * normals(row, 0) + y * normals(row, 1)) / std::fmax(std::hypot(x, y), 1e-9);
    }
}

// A ray from each eye to points of each body, in that order. The points lie `heights` above the feet and `sides`
// across the eye's view.
void rays_to_bodies(In<3> eyes, In<3> feet, In<> heights, In<> sides, Out<3> starts, Out<3> ends) {
    const size_t points = common_rows(heights, sides);
    if (common_rows(starts, ends) != eyes.shape(0) * feet.shape(0) * points)
        throw std::invalid_argument("the columns differ in length");
    for (size_t eye = 0, ray = 0; eye < eyes.shape(0); ++eye) {
        for (size_t body = 0; body < feet.shape(0); ++body) {
            const Figure figure(at(eyes, eye), at(feet, body));
            for (size_t point = 0; point < points; ++point, ++ray)
                put(starts, ray, at(eyes, eye)), put(ends, ray, figure.point(heights(point), sides(point)));
        }
    }
}

}  // namespace

void bind_places(nb::module_& module) {
    module.def("points_near", points_near, "x"_a, "y"_a, "z"_a, "ids"_a, "centre"_a, "radius"_a, "found"_a.noconvert());
    module.def("nearest_points", nearest_points, "x"_a, "y"_a, "z"_a, "ids"_a, "centres"_a, "found"_a.noconvert());
    module.def("distances_to", distances_to, "points"_a, "to"_a, "flat"_a, "metres"_a.noconvert());
    module.def("intrusions", intrusions, "points"_a, "others"_a, "radius"_a, "metres"_a.noconvert());
    module.def("cosines_towards", cosines_towards, "points"_a, "normals"_a, "targets"_a, "cosines"_a.noconvert());
    module.def("rays_to_bodies", rays_to_bodies, "eyes"_a, "feet"_a, "heights"_a, "sides"_a, "starts"_a.noconvert(),
               "ends"_a.noconvert());
}
