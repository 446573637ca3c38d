// Picks out the rows that a system has work for. Most ticks have none, and NumPy is slow to say so.
#include "columns.h"

namespace {

template <class Test>
nb::list rows_where(size_t rows, Test passes) {
    nb::list found;
    for (size_t row = 0; row < rows; ++row)
        if (passes(row)) found.append(row);
    return found;
}

nb::list rows_flagged(Column<const bool> flags) { return rows_where(flags.shape(0), flags); }

nb::list rows_unlike(Indices numbers, int64_t usual) {
    return rows_where(numbers.shape(0), [&](size_t row) { return numbers(row) != usual; });
}

// Of the rows whose flag is as `wanted`, those whose value is neither under `low` nor over `high`.
nb::list rows_within(In<> values, double low, double high, Column<const bool> flags, bool wanted) {
    return rows_where(common_rows(values, flags),
                      [&](size_t row) { return flags(row) == wanted && !(values(row) < low || values(row) > high); });
}

}  // namespace

void bind_rows(nb::module_& module) {
    module.def("rows_flagged", rows_flagged);
    module.def("rows_unlike", rows_unlike);
    module.def("rows_within", rows_within);
}
