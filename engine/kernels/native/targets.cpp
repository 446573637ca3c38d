#include "senses.h"

namespace senses {
namespace {

// What is left of some damage, `age` seconds later.
double unhealed(double damage, double age, double heal_delay, double heal_rate) {
    return std::fmax(damage - std::fmax(age - heal_delay, 0) * heal_rate, 0);
}

// What a cost is multiplied by, for an enemy that has lost the share `harm` of its health.
double wound_factor(double harm, double least_left, double power) {
    const double left = std::fmax(1 - harm, least_left);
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
    std::vector<std::tuple<int64_t, int64_t, double>> reported;  // a team, an enemy, and the share that it has lost
    for (size_t row = 0; row < contacts.rows; ++row) {
        if (contacts.shelf(row) == kReports && harm_of(row) > 0)
            reported.emplace_back(contacts.owner(row), contacts.enemy(row), harm_of(row));
    }
    std::sort(reported.begin(), reported.end());
    const auto reported_harm = [&](int64_t team, int64_t enemy) {
        const auto found = std::lower_bound(reported.begin(), reported.end(), std::tuple(team, enemy, 0.0));
        const bool is_there = found != reported.end() && std::get<0>(*found) == team && std::get<1>(*found) == enemy;
        return is_there ? std::get<2>(*found) : 0.0;
    };
    const Memories memories(bodies, contacts, observers);
    std::vector<int64_t> chosen(targets.size(), kNobody);
    for (size_t index = 0; index < chosen.size(); ++index) {
        const size_t observer = checked(observers(index), bodies.rows);
        double least = HUGE_VAL;
        memories.each(observer, [&](size_t row) {
            const int64_t enemy = contacts.enemy(row);
            double cost = length(at(contacts.position, row) - at(bodies.position, observer));
            cost += per_second_old * (now - contacts.time(row));
            if (contacts.seen_at(row) == kNever) cost += hearsay;
            if (enemy == targets[index]) cost *= loyalty;
            if (enemy == focuses[index] && contacts.visible(row)) cost *= focus;
            if (focusing[bodies.team_of(observer)]) {
                const double harm = std::fmax(harm_of(row), reported_harm(bodies.team(observer), enemy));
                const int guns =
                    contacts.visible(row) ? guns_on(bodies, observer, enemy, helpers, now - under_fire) : 0;
                cost *= wound_factor(harm, least_left, finishing) * (guns ? std::pow(shared, guns) : 1);
            }
            contacts.cost(row) = cost;
            if (contacts.shelf(row) != kContacts || contacts.known_at(row) > now) return;
            if (!contacts.hittable(row)) cost += out_of_sight;
            if (cost < least || (cost == least && enemy > chosen[index])) least = cost, chosen[index] = enemy;
        });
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
