#include "columns.h"

namespace {

// One tick of the aim controller. `gains` are those of systems.combat.aim_controller.aim_gains.
void follow_marks(double now, Column<const bool> alive, Column<const bool> aiming, Column<const bool> restrained,
                  In<3> position, In<3> velocity, In<> eye_height, In<> lag, In<3> mark, In<3> mark_velocity,
                  In<> mark_time, In<> lead, In<2> error, In<2> recoil, In<> recoil_control, In<5> gains, Out<2> look,
                  Out<2> last_wanted, Out<2> turn_rate) {
    const size_t rows =
        common_rows(alive, aiming, restrained, position, velocity, eye_height, lag, mark, mark_velocity, mark_time,
                    lead, error, recoil, recoil_control, gains, look, last_wanted, turn_rate);
    for (size_t row = 0; row < rows; ++row) {
        if (!alive(row) || !aiming(row) || restrained(row)) {
            for (int axis = 0; axis < 2; ++axis) {
                last_wanted(row, axis) = look(row, axis);
                turn_rate(row, axis) = 0;
            }
            continue;
        }
        const double ahead = now - mark_time(row) + lead(row);
        double offset[3];
        for (int axis = 0; axis < 3; ++axis) {
            offset[axis] = mark(row, axis) + mark_velocity(row, axis) * ahead -
                           (position(row, axis) + velocity(row, axis) * lag(row));
        }
        const double bearing[2] = {std::atan2(-offset[0], offset[1]),
                                   std::atan2(offset[2] - eye_height(row), std::hypot(offset[0], offset[1]))};
        for (int axis = 0; axis < 2; ++axis) {
            const double wanted = bearing[axis] * kDegrees + error(row, axis) - recoil(row, axis) * recoil_control(row);
            const double miss = wrapped(look(row, axis) - wanted);
            // The kick is the change in the miss that the mark alone made, so it turns the short way too.
            const double kick = wrapped(look(row, axis) - last_wanted(row, axis)) - miss;
            const double rate = turn_rate(row, axis) + gains(row, 4) * kick;
            look(row, axis) = wrapped(wanted + gains(row, 0) * miss + gains(row, 1) * rate);
            turn_rate(row, axis) = gains(row, 2) * miss + gains(row, 3) * rate;
            last_wanted(row, axis) = wanted;
        }
    }
}

// For each of `rows`: its eyes, where its mark is now, the distance between those, the degrees by which it believes
// that it would miss, and the degrees of that miss that come of lag that it does not make up for.
nb::list measure_misses(double now, nb::list rows, In<3> position, In<> eye_height, In<> lag, In<3> mark,
                        In<3> mark_velocity, In<> mark_time, In<> lead, In<2> error, In<2> recoil, In<> recoil_control,
                        In<2> look) {
    const size_t count = common_rows(position, eye_height, lag, mark, mark_velocity, mark_time, lead, error, recoil,
                                     recoil_control, look);
    nb::list measures;
    for (nb::handle given : rows) {
        const size_t row = checked(nb::cast<int64_t>(given, false), count);
        const double eye[3] = {position(row, 0), position(row, 1), position(row, 2) + eye_height(row)};
        double at[3], miss[2];
        for (int axis = 0; axis < 3; ++axis)
            at[axis] = mark(row, axis) + mark_velocity(row, axis) * (now - mark_time(row));
        const double level = std::hypot(at[0] - eye[0], at[1] - eye[1]), distance = std::hypot(level, at[2] - eye[2]);
        const double bearing[2] = {std::atan2(eye[0] - at[0], at[1] - eye[1]), std::atan2(at[2] - eye[2], level)};
        for (int axis = 0; axis < 2; ++axis)
            miss[axis] = bearing[axis] * kDegrees + error(row, axis) -
                         (look(row, axis) + recoil(row, axis) * recoil_control(row));
        const double trail = std::hypot(mark_velocity(row, 0), mark_velocity(row, 1)) * (lag(row) - lead(row));
        measures.append(nb::make_tuple(nb::make_tuple(eye[0], eye[1], eye[2]), nb::make_tuple(at[0], at[1], at[2]),
                                       distance, std::hypot(wrapped(miss[0]), miss[1]),
                                       std::atan2(trail, distance) * kDegrees));
    }
    return measures;
}

}  // namespace

void bind_aim(nb::module_& module) {
    module.def("follow_marks", follow_marks, "now"_a, "alive"_a, "aiming"_a, "restrained"_a, "position"_a, "velocity"_a,
               "eye_height"_a, "lag"_a, "mark"_a, "mark_velocity"_a, "mark_time"_a, "lead"_a, "error"_a, "recoil"_a,
               "recoil_control"_a, "gains"_a, "look"_a.noconvert(), "last_wanted"_a.noconvert(),
               "turn_rate"_a.noconvert());
    module.def("measure_misses", measure_misses);
}
