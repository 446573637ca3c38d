// Single points, and the points of a body at which rays are cast.
#pragma once

#include <nanobind/stl/array.h>

#include <algorithm>
#include <array>

#include "columns.h"

using Point = std::array<double, 3>;

inline Point operator+(const Point& a, const Point& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(const Point& a, double b) { return {a[0] * b, a[1] * b, a[2] * b}; }
inline double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Point& a) { return std::sqrt(dot(a, a)); }
inline double level_length(const Point& a) { return std::sqrt(a[0] * a[0] + a[1] * a[1]); }
inline Point raised(const Point& a, double height) { return {a[0], a[1], a[2] + height}; }

template <class T>
Point at(const Column<T, 3>& points, size_t row) {
    return {points(row, 0), points(row, 1), points(row, 2)};
}

inline void put(const Out<3>& points, size_t row, const Point& point) {
    std::copy(point.begin(), point.end(), &points(row, 0));
}

// Points on a body that is seen from `eye`: each at a height, and so many metres to the side.
struct Figure {
    Figure(const Point& eye, const Point& feet) : feet(feet) {
        const Point way = feet - eye;
        const double distance = std::max(level_length(way), 1e-6);
        x = way[0] / distance, y = way[1] / distance;
    }

    Point point(double height, double side) const { return {feet[0] - y * side, feet[1] + x * side, feet[2] + height}; }

    Point feet;
    double x, y;
};
