// What happens to every body on every tick, on either side of the mover.
#include <algorithm>

#include "columns.h"

namespace {

// A body keeps the pace that it wishes for, unless it is planted or frozen.
void set_paces(double now, In<> planted_until, Column<const bool> frozen, In<> wished, Out<> pace) {
    const size_t rows = common_rows(planted_until, frozen, wished, pace);
    for (size_t row = 0; row < rows; ++row) pace(row) = wished(row) * (planted_until(row) < now && !frozen(row));
}

// Turns the move of each steered body on the ground by its `veer`, in degrees. A frozen body neither moves nor jumps.
void veer_moves(In<> veer, Column<const bool> steered, Column<const bool> airborne, Column<const bool> frozen,
                Out<2> move, Column<bool> jump) {
    const size_t rows = common_rows(veer, steered, airborne, frozen, move, jump);
    for (size_t row = 0; row < rows; ++row) {
        if (frozen(row)) {
            move(row, 0) = move(row, 1) = 0;
            jump(row) = false;
        } else if (veer(row) != 0 && steered(row) && !airborne(row)) {
            const double cosine = std::cos(veer(row) * kRadians), sine = std::sin(veer(row) * kRadians);
            const double x = move(row, 0), y = move(row, 1);
            move(row, 0) = x * cosine - y * sine;
            move(row, 1) = x * sine + y * cosine;
        }
    }
}

// A living body that has controls faces the way that they look, no more than `steepest` degrees up or down.
void face_looks(double steepest, Column<const bool> alive, Column<const bool> controlled, In<2> look, Out<> yaw,
                Out<> pitch) {
    const size_t rows = common_rows(alive, controlled, look, yaw, pitch);
    for (size_t row = 0; row < rows; ++row) {
        if (!alive(row) || !controlled(row)) continue;
        yaw(row) = look(row, 0);
        pitch(row) = std::min(std::max(look(row, 1), -steepest), steepest);
    }
}

// `by_shape` has each shape's eye heights: standing, then crouched.
void set_eye_heights(In<2> by_shape, Column<const bool> has_legs, Indices shape, Column<const bool> crouched,
                     Out<> eye_height) {
    const size_t rows = common_rows(has_legs, shape, crouched, eye_height);
    for (size_t row = 0; row < rows; ++row)
        if (has_legs(row)) eye_height(row) = by_shape(checked(shape(row), by_shape.shape(0)), crouched(row) ? 1 : 0);
}

// Each living body that mends, and has not been hurt since `since`, gains `points` of health, up to its maximum.
void heal(double points, double since, Column<const bool> alive, Column<const bool> mends, In<> hurt_at, In<> maximum,
          Out<> health) {
    const size_t rows = common_rows(alive, mends, hurt_at, maximum, health);
    for (size_t row = 0; row < rows; ++row)
        if (alive(row) && mends(row) && hurt_at(row) <= since && health(row) < maximum(row))
            health(row) = std::min(health(row) + points, maximum(row));
}

// Takes `amount` from every value, down to 0.
void drain(double amount, Out<> values) {
    for (size_t row = 0; row < values.shape(0); ++row) values(row) = std::max(values(row) - amount, 0.0);
}

// The rows that are within `reach` of some box's sides as seen from above, and within `rise` of its bottom.
// A box is laid out as engine.upright_box.UprightBox.
nb::list rows_near_boxes(In<3> feet, In<8> boxes, double reach, double rise) {
    nb::list found;
    for (size_t row = 0; row < feet.shape(0); ++row) {
        for (size_t box = 0; box < boxes.shape(0); ++box) {
            const double x = feet(row, 0) - boxes(box, 0), y = feet(row, 1) - boxes(box, 1);
            const double along = std::max(std::abs(x * boxes(box, 2) + y * boxes(box, 3)) - boxes(box, 4), 0.0);
            const double across = std::max(std::abs(y * boxes(box, 2) - x * boxes(box, 3)) - boxes(box, 5), 0.0);
            if (along * along + across * across <= reach * reach && std::abs(feet(row, 2) - boxes(box, 6)) <= rise) {
                found.append(row);
                break;
            }
        }
    }
    return found;
}

}  // namespace

void bind_bodies(nb::module_& module) {
    module.def("set_paces", set_paces, "now"_a, "planted_until"_a, "frozen"_a, "wished"_a, "pace"_a.noconvert());
    module.def("veer_moves", veer_moves, "veer"_a, "steered"_a, "airborne"_a, "frozen"_a, "move"_a.noconvert(),
               "jump"_a.noconvert());
    module.def("face_looks", face_looks, "steepest"_a, "alive"_a, "controlled"_a, "look"_a, "yaw"_a.noconvert(),
               "pitch"_a.noconvert());
    module.def("set_eye_heights", set_eye_heights, "by_shape"_a, "has_legs"_a, "shape"_a, "crouched"_a,
               "eye_height"_a.noconvert());
    module.def("heal", heal, "points"_a, "since"_a, "alive"_a, "mends"_a, "hurt_at"_a, "maximum"_a,
               "health"_a.noconvert());
    module.def("drain", drain, "amount"_a, "values"_a.noconvert());
    module.def("rows_near_boxes", rows_near_boxes);
}
