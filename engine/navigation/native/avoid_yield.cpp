// Giving way. A body that is held up claims the lane ahead of it, and teammates of lower rank clear it.
// One that gives way borrows the rank of the one it lets through, so that a whole queue backs out.
#include "steer.h"

namespace defilade {
namespace {

constexpr float kLaneLength = 3;    // metres
constexpr float kPatience = 0.15f;  // seconds of being held up before claiming the lane
constexpr float kClaimSeconds = 0.5f;
constexpr float kLongestYield = 10;  // seconds
constexpr float kCorneredAfter = 0.9f, kInsistSeconds = 2;
constexpr float kEscapeReach = 1.4f;  // metres
constexpr int kEscapes = 16;
constexpr float kKeepClear = 0.8f;                // metres beside a lane within which a body waits for it to empty
constexpr float kSameWay = 0.3f, kInFile = 0.6f;  // cosines

// Ranks, from idle at 0. Within a class the lower row wins; each step down a queue costs one.
constexpr uint32_t kQueueSteps = 32, kRanksAClass = 1u << 29;
enum Standing : uint32_t { kOnErrand = 1, kWalking, kInsisting, kLeaping };

uint32_t own_rank(const Walker& walker) {
    const Route& route = walker.route;
    if (!walker.travelling() && !route.leap.link) return 0;
    const Standing standing = route.leap.link                                                 ? kLeaping
                              : route.manners.insisting > 0                                   ? kInsisting
                              : route.journey.errand || !(walker.bodies.pace[walker.row] > 0) ? kOnErrand
                                                                                              : kWalking;
    return (standing + 1) * kRanksAClass - 1 - uint32_t(walker.row) * kQueueSteps;
}

struct InLane {
    float offset = kNever;  // metres from the lane's middle
    float along = 0;        // metres from its start
    Flat way{};
};

InLane place_in(const Spot* lane, const Spot& at, float height) {
    InLane found;
    float passed = 0;
    for (int i = 1; i < kLanePoints; ++i) {
        const Spot nearest = nearest_on(lane[i - 1], lane[i], at);
        const float offset = nearest.across(at), length = lane[i].across(lane[i - 1]);
        if (length > 1e-3f && offset <= found.offset && std::abs(nearest.above(at)) < height)
            found = {offset, passed + nearest.across(lane[i - 1]), (lane[i] - lane[i - 1]).unit()};
        passed += length;
    }
    return found;
}

// A body shares the rank of those it follows, so that a file goes through a door in one piece.
uint32_t rank_in_file(const Walker& walker, Flat heading) {
    uint32_t rank = own_rank(walker);
    Manners& mine = walker.route.manners;
    if (mine.yields_to) return rank;
    for (int i = 0; i < walker.obstacle_count; ++i) {
        const Obstacle& other = walker.obstacles[i];
        if (other.row == kStranger || !walker.bodies.steered[other.row]) continue;
        const Route& their = walker.bodies.route[other.row];
        const Flat behind = (other.at - walker.at).unit(),
                   theirs = (their.manners.lane[1] - their.manners.lane[0]).unit();
        if (!their.manners.yields_to && !their.leap.link && their.manners.rank && behind.dot(heading) > kInFile &&
            behind.dot(theirs) > kSameWay) {
            rank = std::max(rank, their.manners.rank - 1);
            mine.pressing = std::max(mine.pressing, their.manners.pressing);
        }
    }
    return rank;
}

const Obstacle* find_claimant(const Walker& walker, Flat heading) {
    const Manners& mine = walker.route.manners;
    const Obstacle* claimant = nullptr;
    const uint32_t rank = rank_in_file(walker, heading);
    std::pair<bool, uint32_t> strongest;  // a lane that it stands in comes before one that it waits beside
    for (int i = 0; i < walker.obstacle_count; ++i) {
        const Obstacle& other = walker.obstacles[i];
        if (other.row == kStranger || !walker.bodies.steered[other.row]) continue;
        const Manners& theirs = walker.bodies.route[other.row].manners;
        const bool already = mine.yields_to == other.row + 1;
        if (theirs.rank <= rank || theirs.yields_to == walker.row + 1 || !(already || theirs.pressing > 0)) continue;
        const InLane place = place_in(theirs.lane, walker.at, walker.shape.height);
        if (place.along < 0.01f || place.offset > other.girth + (already ? kKeepClear : 0)) continue;
        if (heading.dot(place.way) > kSameWay && !theirs.yields_to && !already && place.along > other.girth) continue;
        const std::pair claim(place.offset < other.girth - kElbowRoom, theirs.rank);
        if (claim > strongest) strongest = claim, claimant = &other;
    }
    return claimant;
}

// The short straight way that best clears a lane; in a corridor that is onwards, ahead of its owner.
Flat find_escape(const Walker& walker, const Obstacle& claimant, float clearance) {
    const Spot* lane = walker.bodies.route[claimant.row].manners.lane;
    const InLane here = place_in(lane, walker.at, walker.shape.height);
    Flat best{};
    float highest = -kNever;
    for (int i = 0; i < kEscapes; ++i) {
        Spot end = walker.at;
        const Flat aim = here.way.turned(heading(2 * kPi * i / kEscapes)) * kEscapeReach;
        walker.stage.slide(walker.polygon, end, walker.at + aim, walker.filter);
        const Flat way = (end - walker.at).unit();
        const float length = end.across(walker.at);
        const InLane there = place_in(lane, end, kNever);
        float score = 2 * std::min(there.offset, clearance) / clearance + 2 * std::min(length, 0.5f) +
                      0.3f * (there.along - here.along) * (there.offset < clearance) +
                      0.3f * std::abs(way.cross(here.way)) * (there.offset >= clearance) +
                      0.3f * way.dot(walker.route.manners.escape);
        for (int k = 0; k < walker.obstacle_count; ++k) {
            const Obstacle& other = walker.obstacles[k];
            const float gap = nearest_on(walker.at, end, other.at).across(other.at);
            const float intrusion = std::min(kShoulders * other.girth, other.distance) - gap;
            score -= std::clamp(5 * intrusion, 0.0f, 1.0f) * (&other == &claimant || other.row == kStranger ? 3 : 0.6f);
        }
        if (score > highest) highest = score, best = way;
    }
    return best;
}

}  // namespace

bool give_way(Walker& walker, float dt, Flat heading, Flat& escape) {
    Manners& mine = walker.route.manners;
    const Obstacle* claimant = find_claimant(walker, heading);
    // A body with nowhere to go, or one that has waited long enough, takes its turn.
    if (claimant && walker.travelling() && !(mine.cornered < kCorneredAfter && mine.yielded < kLongestYield)) {
        mine.insisting = kInsistSeconds;
        walker.bodies.route[claimant->row].manners.insisting = 0;
        mine.cornered = mine.yielded = 0;
        claimant = find_claimant(walker, heading);
    }
    mine.yields_to = claimant ? uint32_t(claimant->row + 1) : 0;
    if (!claimant) {
        mine.rank = rank_in_file(walker, heading);
        mine.escape = {};
        mine.cornered = mine.yielded = 0;
        return false;
    }
    Manners& theirs = walker.bodies.route[claimant->row].manners;
    mine.rank = theirs.rank - 1;
    mine.yielded = walker.velocity.length() < kStanding ? mine.yielded + dt : 0;
    if (!theirs.yields_to) theirs.pressing = kClaimSeconds;
    if (theirs.insisting > 0) theirs.insisting = kInsistSeconds;
    const float clearance = claimant->girth + kElbowRoom;
    const bool in_the_way = place_in(theirs.lane, walker.at, walker.shape.height).offset < claimant->girth - kElbowRoom;
    escape = mine.escape = in_the_way ? find_escape(walker, *claimant, clearance) : Flat{};
    const bool hemmed_in = walker.obstacle_count > 1 && walker.obstacles[1].distance < 2 * claimant->girth;
    const float spent = hemmed_in ? dt / kQueuePatience : dt;
    mine.cornered = in_the_way && walker.velocity.length() < kStanding ? mine.cornered + spent : 0;
    return true;
}

void announce(Walker& walker, float dt, Flat wanted, bool hindered) {
    Manners& mine = walker.route.manners;
    const Leap& leap = walker.route.leap;
    mine.hindered = std::clamp(mine.hindered + (hindered ? dt : -dt), 0.0f, kClaimSeconds);
    mine.insisting = std::max(mine.insisting - dt, 0.0f);
    const bool claims = leap.link || (hindered && (mine.hindered > kPatience || mine.yields_to));
    mine.pressing = claims ? kClaimSeconds : std::max(mine.pressing - dt, 0.0f);

    std::fill_n(mine.lane, kLanePoints, walker.at);
    if (leap.link) {
        mine.rank = own_rank(walker);
        mine.yields_to = 0;
        std::fill_n(mine.lane + 1, kLanePoints - 1, leap.end);
    } else if (mine.yields_to) {
        std::fill_n(mine.lane + 1, kLanePoints - 1, walker.at + mine.escape * kEscapeReach);
    } else if (!wanted.zero()) {
        float left = kLaneLength;
        for (uint32_t i = 1; i < kLanePoints; ++i) {
            const Spot &from = mine.lane[i - 1], &to = i <= walker.corners.count ? walker.corners.points[i - 1] : from;
            const float length = from.across(to);
            mine.lane[i] = length > left ? from.towards(to, left / length) : to;
            left = std::max(left - length, 0.0f);
        }
    }
}

}  // namespace defilade
