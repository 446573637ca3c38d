#include "columns.h"

namespace {

// One tick of the aim controller. `gains` are those of systems.combat.aim_controller.aim_gains.
void follow_marks(double now, Column<const bool> turning, In<3> position, In<3> velocity, In<> eye_height, In<> lag,
                  In<3> mark, In<3> mark_velocity, In<> mark_time, In<> lead, In<2> error, In<2> recoil,
                  In<> recoil_control, In<5> gains, Out<2> look, Out<2> last_wanted, Out<2> turn_rate) {
    const size_t rows = common_rows(turning, position, velocity, eye_height, lag, mark, mark_velocity, mark_time, lead,
                                    error, recoil, recoil_control, gains, look, last_wanted, turn_rate);
    for (size_t row = 0; row < rows; ++row) {
        if (!turning(row)) {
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

}  // namespace

void bind_aim(nb::module_& module) {
    module.def("follow_marks", follow_marks, "now"_a, "turning"_a, "position"_a, "velocity"_a, "eye_height"_a, "lag"_a,
               "mark"_a, "mark_velocity"_a, "mark_time"_a, "lead"_a, "error"_a, "recoil"_a, "recoil_control"_a,
               "gains"_a, "look"_a.noconvert(), "last_wanted"_a.noconvert(), "turn_rate"_a.noconvert());
}
