// Batches of rays, which a loop hands to Python and waits for.
#pragma once

#include <nanobind/stl/vector.h>

#include <vector>

#include "points.h"

// A new NumPy array, and a view through which to fill it.
template <class T, auto... Row>
struct NewArray {
    explicit NewArray(size_t rows) {
        static const nb::handle empty = nb::object(nb::module_::import_("numpy").attr("empty")).release();
        const char* code = std::is_same_v<T, bool> ? "?" : std::is_integral_v<T> ? "i8" : sizeof(T) == 4 ? "f4" : "f8";
        static const nb::handle dtype = nb::module_::import_("numpy").attr("dtype")(code).release();
        array = empty(nb::make_tuple(rows, Row...), dtype);
        cells = nb::cast<Column<T, Row...>>(array, false);
    }

    nb::object array;
    Column<T, Row...> cells;
};

// What Python has answered about a batch of rays. It lasts as long as the array does.
template <class T>
const T* answers(nb::handle array, size_t rays) {
    Column<const T> column;
    if (!nb::try_cast(array, column, false) || column.shape(0) != rays)
        throw std::invalid_argument("a batch of rays needs an array with one answer for each");
    return column.data();
}

// A batch for the line-of-sight service, which stays the one judge of what a ray meets.
class Rays {
public:
    explicit Rays(size_t expected = 0) { starts_.reserve(expected), ends_.reserve(expected); }

    void add(const Point& start, const Point& end) { starts_.push_back(start), ends_.push_back(end); }

    // Calls `question(starts, ends)`, unless there are no rays. The answers last until it is asked again.
    template <class T>
    const T* ask(nb::handle question) {
        if (starts_.empty()) return nullptr;
        NewArray<double, 3> starts(starts_.size()), ends(ends_.size());
        for (size_t ray = 0; ray < starts_.size(); ++ray)
            put(starts.cells, ray, starts_[ray]), put(ends.cells, ray, ends_[ray]);
        answers_ = question(starts.array, ends.array);
        return answers<T>(answers_, starts_.size());
    }

private:
    std::vector<Point> starts_, ends_;
    nb::object answers_;
};
