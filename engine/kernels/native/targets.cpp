#include "senses.h"

namespace senses {
namespace {

// What is left of some damage, `age` seconds later.
double unhealed(double damage, double age, double heal_delay, double heal_rate) {
    return std::max(damage - std::max(age - heal_delay, 0.0) * heal_rate, 0.0);
}

// What a cost is multiplied by, for an enemy that has lost the share `harm` of its health.
double wound_factor(double harm, double least_left, double power) {
    const double left = std::max(1 - harm, least_left);
    return left == 1 ? 1 : std::pow(left, power);
}

// How many of the observer's nearest `helpers` are aiming at the enemy. One that has been shot at after `since` counts
// twice, unless the observer has been too.
int guns_on(const BodyTable& bodies, size_t observer, int64_t enemy, size_t helpers, double since) {
    int guns = 0;
    for (size_t slot = 0; slot < std::min(helpers, bodies.nearest.shape(1)); ++slot) {
        const size_t mate = bodies.row_of(bodies.nearest(observer, slot));
        if (mate < bodies.rows && bodies.alive(mate) && bodies.aim_target(mate) == enemy)
            guns += 1 + (bodies.shot_at(mate) > since && !(bodies.shot_at(observer) > since));
    }
    return guns;
}

// Writes the `cost` of all that the observers remember, by the weights of systems.knowledge.targets. Returns for each
// the enemy of least cost among the contacts that it has reacted to, or nobody.
std::vector<int64_t> score_targets(const BodyTable& bodies, const ContactTable& contacts, Indices observers,
                                   const std::vector<int64_t>& targets, const std::vector<int64_t>& focuses,
                                   const std::vector<bool>& focusing, double now, double heal_delay, double heal_rate,
                                   double under_fire, double per_second_old, double hearsay, double loyalty,
                                   double focus, double shared, size_t helpers, double least_left, double finishing,
                                   double out_of_sight) {
    if (targets.size() != observers.shape(0) || focuses.size() != targets.size() || focusing.size() != bodies.teams())
        throw std::invalid_argument("the columns differ in length");
    const auto harm_of = [&](size_t row) {
        if (!(contacts.harm(row) > 0)) return 0.0;
        const double age = now - contacts.harm_at(row);
        return unhealed(contacts.harm(row), age, heal_delay, heal_rate) / contacts.full_health(row);
    };
    std::vector<double> reported(bodies.teams() * (bodies.rows + 1));  // the share lost, by team and then by body
    const auto report = [&](size_t team, int64_t enemy) -> double& {
        return reported[team * (bodies.rows + 1) + bodies.row_of(enemy)];
    };
    for (size_t row : contacts.where([&](size_t row) { return contacts.shelf(row) == kReports; })) {
        if (contacts.harm(row) > 0 && bodies.row_of(contacts.enemy(row)) < bodies.rows)
            report(checked(contacts.owner(row), bodies.teams()), contacts.enemy(row)) = harm_of(row);
    }
    const Memories memories(bodies, contacts, observers);
    std::vector<int64_t> chosen(targets.size(), kNobody);
    std::vector<double> least(targets.size(), HUGE_VAL);
    for (size_t row : memories.rows) {
        const size_t index = memories.index_of(row), observer = contacts.owner(row), team = bodies.team_of(observer);
        const int64_t enemy = contacts.enemy(row);
        double cost = length(at(contacts.position, row) - at(bodies.position, observer));
        cost += per_second_old * (now - contacts.time(row));
        cost += hearsay * (contacts.seen_at(row) == kNever);
        if (enemy == targets[index]) cost *= loyalty;
        if (enemy == focuses[index] && contacts.visible(row)) cost *= focus;
        if (focusing[team]) {
            const double wounds = wound_factor(std::max(harm_of(row), report(team, enemy)), least_left, finishing);
            const int guns = contacts.visible(row) ? guns_on(bodies, observer, enemy, helpers, now - under_fire) : 0;
            cost *= wounds * (guns ? std::pow(shared, guns) : 1);
        }
        contacts.cost(row) = cost;
        if (contacts.shelf(row) != kContacts || contacts.known_at(row) > now) continue;
        cost += out_of_sight * !contacts.hittable(row);
        if (cost < least[index] || (cost == least[index] && enemy > chosen[index]))
            least[index] = cost, chosen[index] = enemy;
    }
    return chosen;
}

}  // namespace
}  // namespace senses

void bind_targets(nb::module_& module) {
    using namespace senses;
    module.def("unhealed", unhealed);
    module.def("wound_factor", wound_factor);
    module.def("score_targets", score_targets, "bodies"_a, "contacts"_a, "observers"_a, "targets"_a, "focuses"_a,
               "focusing"_a, "now"_a, "heal_delay"_a, "heal_rate"_a, "under_fire"_a, "per_second_old"_a, "hearsay"_a,
               "loyalty"_a, "focus"_a, "shared"_a, "helpers"_a, "least_left"_a, "finishing"_a, "out_of_sight"_a);
}
