// Sums over the candidates of a position query.
#include <nanobind/stl/array.h>

#include <algorithm>
#include <array>

#include "columns.h"

namespace {

using Point = std::array<double, 3>;

double squared_distance(const double* a, const double* b) {
    const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

// Writes the `ids` of the points within `radius` to the front of `found`, in rising order, and returns how many there
// are. The points are in order of y, and each axis is a column of its own.
size_t points_near(In<> x, In<> y, In<> z, Indices ids, Point centre, double radius, Column<int64_t> found) {
    const size_t rows = common_rows(x, y, z, ids, found);
    const double *first = y.data(), *last = first + rows;
    size_t count = 0;
    const size_t end = std::upper_bound(first, last, centre[1] + radius) - first;
    for (size_t row = std::lower_bound(first, last, centre[1] - radius) - first; row < end; ++row) {
        if (!(std::abs(x(row) - centre[0]) <= radius)) continue;
        const double point[3] = {x(row), y(row), z(row)};
        if (squared_distance(point, centre.data()) <= radius * radius) found(count++) = ids(row);
    }
    std::sort(found.data(), found.data() + count);
    return count;
}

// From each point to one; seen from above if `flat`.
void distances_to(In<3> points, Point to, bool flat, Out<> metres) {
    for (size_t row = 0, rows = common_rows(points, metres); row < rows; ++row) {
        const double* point = &points(row, 0);
        metres(row) = flat ? std::hypot(to[0] - point[0], to[1] - point[1]) : std::sqrt(squared_distance(point, to.data()));
    }
}

// For each point, the sum of the metres by which each of `others` is nearer to it than `radius`.
void intrusions(In<3> points, In<3> others, double radius, Out<> metres) {
    for (size_t row = 0, rows = common_rows(points, metres); row < rows; ++row) {
        metres(row) = 0;
        for (size_t other = 0; other < others.shape(0); ++other) {
            const double squared = squared_distance(&points(row, 0), &others(other, 0));
            if (squared < radius * radius) metres(row) += radius - std::sqrt(squared);
        }
    }
}

// For each point, the cosine of the angle, seen from above, between its normal and the way to `target`.
void cosines_towards(In<3> points, In<2> normals, Point target, Out<> cosines) {
    for (size_t row = 0, rows = common_rows(points, normals, cosines); row < rows; ++row) {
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
            const double x = eyes(eye, 0) - feet(body, 0), y = eyes(eye, 1) - feet(body, 1);
            const double length = std::fmax(std::hypot(x, y), 1e-6);
            for (size_t point = 0; point < points; ++point, ++ray) {
                std::copy_n(&eyes(eye, 0), 3, &starts(ray, 0));
                ends(ray, 0) = feet(body, 0) - y / length * sides(point);
                ends(ray, 1) = feet(body, 1) + x / length * sides(point);
                ends(ray, 2) = feet(body, 2) + heights(point);
            }
        }
    }
}

}  // namespace

void bind_places(nb::module_& module) {
    module.def("points_near", points_near, "x"_a, "y"_a, "z"_a, "ids"_a, "centre"_a, "radius"_a, "found"_a.noconvert());
    module.def("distances_to", distances_to, "points"_a, "to"_a, "flat"_a, "metres"_a.noconvert());
    module.def("intrusions", intrusions, "points"_a, "others"_a, "radius"_a, "metres"_a.noconvert());
    module.def("cosines_towards", cosines_towards, "points"_a, "normals"_a, "target"_a, "cosines"_a.noconvert());
    module.def("rays_to_bodies", rays_to_bodies, "eyes"_a, "feet"_a, "heights"_a, "sides"_a, "starts"_a.noconvert(),
               "ends"_a.noconvert());
}
