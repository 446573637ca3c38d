#include "narrows.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <utility>

#include "crowd_geometry.h"

namespace defilade {
namespace {

// Lengths are in cells.
constexpr float kNarrowestBeam = 1.7f;
constexpr float kThinnest = 2.5f;     // that such a beam measures in whole cells
constexpr float kStrip = 1.5f;        // to each side of the middle; a thinner strip does not survive as polygons
constexpr float kOffCentre = 1.5f;    // that a body may shift to get clear of a wall
constexpr float kOpposite = -0.5f;    // cosine between the ways to two edges that have a passage between them
constexpr float kUphill = 0.1f;       // of room gained by a step that leads out of a narrow place
constexpr float kClearance = 0.005f;  // metres

using Point = std::array<float, 3>;

Point minus(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
float dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Point cross(const Point& a, const Point& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// From the nearest point of a triangle to `point`.
Point away_from(const float* triangle, const Point& point) {
    Point corner[3], side[3], best{};
    for (int k = 0; k < 3; ++k) corner[k] = {triangle[3 * k], triangle[3 * k + 1], triangle[3 * k + 2]};
    for (int k = 0; k < 3; ++k) side[k] = minus(corner[(k + 1) % 3], corner[k]);
    const Point normal = cross(side[0], side[1]);
    bool over_face = dot(normal, normal) > 0;
    float least = FLT_MAX;
    for (int k = 0; k < 3; ++k) {
        const Point to = minus(point, corner[k]);
        over_face &= dot(cross(side[k], to), normal) >= 0;
        const float t = std::clamp(dot(to, side[k]) / std::max(dot(side[k], side[k]), 1e-12f), 0.0f, 1.0f);
        const Point away = minus(to, {side[k][0] * t, side[k][1] * t, side[k][2] * t});
        if (dot(away, away) < least) least = dot(away, away), best = away;
    }
    if (!over_face) return best;
    const float t = dot(minus(point, corner[0]), normal) / dot(normal, normal);
    return {normal[0] * t, normal[1] * t, normal[2] * t};
}

class Narrows {
public:
    Narrows(const Voxels& voxels, const std::vector<float>& triangles, const std::vector<uint8_t>& floor,
            rcCompactHeightfield& open)
        : v_(voxels), triangles_(triangles), floor_(floor), open_(open), widest_(2.0f * voxels.radius + 5) {}

    void restore() {
        measure();
        std::vector<Middle> middles;
        for (const Place& place : measured_)
            for (int way : {1, 2})
                if (const Place next = step(place, way); next.span >= 0) consider(place, next, middles);
        for (size_t i = 0, count = middles.size(); i < count; ++i) lead_out(middles[i].place, middles);
        for (const Middle& middle : middles)
            each_near(middle.place, middle.at, [&](int span) {
                if (!barred_[span]) open_.areas[span] = floor_[span];
            });
    }

private:
    struct Place {
        int x, z, span;
        Flat centre() const { return {x + 0.5f, z + 0.5f}; }
    };
    struct Middle {
        Place place;
        Flat at;
    };

    Place step(const Place& from, int way) const {
        const int layer = rcGetCon(open_.spans[from.span], way);
        if (layer == RC_NOT_CONNECTED) return {0, 0, -1};
        const int x = from.x + rcGetDirOffsetX(way), z = from.z + rcGetDirOffsetY(way);
        return {x, z, int(open_.cells[z * open_.width + x].index) + layer};
    }

    // Finds the nearest edge of the floor, be it a wall or a drop, for each span that is near one.
    void measure() {
        edge_.resize(open_.spanCount);
        room_.assign(open_.spanCount, kNever);
        stamps_.assign(open_.spanCount, 0);
        barred_.assign(open_.spanCount, 0);
        std::vector<Place> queue;
        const auto offer = [&](const Place& place, Flat edge) {
            const Flat way = place.centre() - edge;
            const float most = std::min(widest_ / 2 + 1, room_[place.span] - 1e-3f);
            if (way.dot(way) > most * most) return;
            const float room = way.length();
            if (room_[place.span] == kNever) measured_.push_back(place);
            room_[place.span] = room;
            edge_[place.span] = edge;
            queue.push_back(place);
        };
        for (int z = 1; z < open_.height - 1; ++z)
            for (int x = 1; x < open_.width - 1; ++x) {
                const rcCompactCell& cell = open_.cells[z * open_.width + x];
                for (int i = cell.index; i < int(cell.index + cell.count); ++i)
                    for (int way = 0; way < 4; ++way)
                        if (rcGetCon(open_.spans[i], way) == RC_NOT_CONNECTED)
                            offer({x, z, i},
                                  {x + 0.5f + 0.5f * rcGetDirOffsetX(way), z + 0.5f + 0.5f * rcGetDirOffsetY(way)});
            }
        for (size_t i = 0; i < queue.size(); ++i) {
            const Place place = queue[i];
            for (int way = 0; way < 4; ++way)
                if (const Place next = step(place, way); next.span >= 0) offer(next, edge_[place.span]);
        }
    }

    // Two neighbours whose nearest edges lie opposite ways have the middle of a passage between them.
    void consider(const Place& one, const Place& other, std::vector<Middle>& middles) {
        if (room_[other.span] == kNever) return;
        const Flat a = edge_[one.span], b = edge_[other.span];
        if ((one.centre() - a).dot(other.centre() - b) > kOpposite * room_[one.span] * room_[other.span]) return;
        const float width = (b - a).length();
        if (width < kThinnest || width > widest_) return;
        Flat at = (a + b) * 0.5f;
        bool lost = false;
        each_near(one, at, [&](int span) { lost |= !open_.areas[span]; });
        if (!lost || (width < widest_ / 2 && is_a_corner(one, at, (b - a).unit().left(), width))) return;
        if (width < kThinnest + 2 && !is_broad_enough(one.span, at, (b - a).unit())) return;
        if (fits(one.span, at, (b - a).unit()))
            middles.push_back({one, at});
        else  // or the strips on the two sides of a gap that is just too narrow would meet
            each_near(one, (a + b) * 0.5f, [&](int span) { barred_[span] = 1; });
    }

    // The stepped outline of a square corner can pass for a passage, but the floor soon ends along it.
    bool is_a_corner(const Place& from, Flat at, Flat along, float width) {
        const float far = width / 2 + 2;
        bool onward = false, back = false;
        front_.assign(1, from);
        ++stamp_;
        for (size_t i = 0; i < front_.size() && !(onward && back); ++i)
            for (int way = 0; way < 4; ++way) {
                const Place next = step(front_[i], way);
                if (next.span < 0 || std::exchange(stamps_[next.span], stamp_) == stamp_) continue;
                const Flat offset = next.centre() - at;
                onward |= offset.dot(along) > far;
                back |= offset.dot(along) < -far;
                if (offset.length() < far + 2) front_.push_back(next);
            }
        return !(onward && back);
    }

    // Joins the end of a strip to the open ground that it leads to, whose first cells may touch only at their corners.
    void lead_out(Place place, std::vector<Middle>& middles) {
        while (!open_.areas[place.span] || room_[place.span] < v_.radius + 1) {
            Place best = place;
            for (int way = 0; way < 4; ++way) {
                const Place next = step(place, way);
                if (next.span < 0) continue;
                for (const Place& option : {next, step(next, (way + 1) % 4)})
                    if (option.span >= 0 && room_[option.span] > room_[best.span]) best = option;
            }
            if (room_[best.span] == kNever || room_[best.span] < room_[place.span] + kUphill) return;
            Flat at = (place = best).centre();
            if (!fits(place.span, at, (at - edge_[place.span]).unit())) return;
            middles.push_back({place, at});
        }
    }

    template <class Visit>
    void each_near(const Place& from, Flat at, Visit visit) const {
        constexpr int kMost = 48;
        Place seen[kMost] = {from};
        for (int i = 0, count = 1; i < count; ++i) {
            const float distance = (seen[i].centre() - at).length();
            if (distance <= kStrip) visit(seen[i].span);
            for (int way = 0; way < 4 && count < kMost; ++way) {
                const Place next = step(seen[i], way);
                if (next.span >= 0 && (next.centre() - at).length() <= std::max(kStrip, distance) &&
                    std::none_of(seen, seen + count, [&](const Place& old) { return old.span == next.span; }))
                    seen[count++] = next;
            }
        }
    }

    // A slanting wall fills more cells than it is thick, so the triangles themselves are asked.
    bool is_broad_enough(int span, Flat at, Flat across) {
        constexpr float kRise = 0.2f, kFlatten = 0.01f, kOnFloor = 0.005f;
        constexpr int kProbes = 15;
        const float size = float(v_.cell_size), spacing = kThinnest * size / 10;
        gather(
            {open_.bmin[0] + at.x * size, open_.bmin[1] + open_.ch * open_.spans[span].y, open_.bmin[2] + at.y * size},
            spacing * kProbes / 2, kRise, kFlatten);
        int floored = 0;
        for (int k = -kProbes / 2; k <= kProbes / 2; ++k)
            for (size_t i = 0; i < near_.size(); i += 9)
                if (const Point away = away_from(&near_[i], {across.x * k * spacing, 0, across.y * k * spacing});
                    dot(away, away) < kOnFloor * kOnFloor) {
                    ++floored;
                    break;
                }
        return !floored /* a bridged crack */ || floored * spacing >= kNarrowestBeam * size;
    }

    // Whether a crouched body, which rides a step above its feet, clears the triangles. It may shift `at` along
    // `across`.
    bool fits(int span, Flat& at, Flat across) {
        const float size = float(v_.cell_size), radius = float(v_.body_radius) + kClearance;
        const float height = open_.bmin[1] + open_.ch * (open_.spans[span].y + 0.5f * (v_.climb + v_.crouch));
        // A body that is wider than it is high is tested as a ball that has been squashed.
        const float half = 0.5f * open_.ch * (v_.crouch - v_.climb) - open_.ch,
                    stretch = std::max(radius / std::max(half, 0.01f), 1.0f);
        const Point first{open_.bmin[0] + at.x * size, height, open_.bmin[2] + at.y * size};
        gather(first, radius + kOffCentre * size, radius / stretch, stretch);
        float shift = 0;
        for (int tries = 0; tries < 4 && std::abs(shift) <= kOffCentre * size; ++tries) {
            Point nearest{radius, 0, 0};
            for (size_t i = 0; i < near_.size(); i += 9)
                if (const Point away = away_from(&near_[i], {across.x * shift, 0, across.y * shift});
                    dot(away, away) < dot(nearest, nearest))
                    nearest = away;
            const float distance = std::sqrt(dot(nearest, nearest));
            if (distance > radius - 1e-4f) {
                at = at + across * (shift / size);
                return true;
            }
            const float slant = (nearest[0] * across.x + nearest[2] * across.y) / std::max(distance, 1e-6f);
            shift += (radius - distance) / std::copysign(std::max(std::abs(slant), 0.3f), slant);
        }
        return false;
    }

    // Keeps the triangles round a point, relative to it, with their heights stretched.
    void gather(const Point& centre, float reach, float rise, float stretch) {
        if (boxes_.empty())
            for (size_t i = 0; i < triangles_.size(); i += 9)
                for (int axis : {1, 0, 2}) {
                    const float* t = &triangles_[i + axis];
                    const auto [low, high] = std::minmax({t[0], t[3], t[6]});
                    boxes_.insert(boxes_.end(), {low, high});
                }
        near_.clear();
        for (size_t i = 0; i < boxes_.size() / 6; ++i) {
            const float* box = &boxes_[6 * i];
            if (box[0] > centre[1] + rise || box[1] < centre[1] - rise || box[2] > centre[0] + reach ||
                box[3] < centre[0] - reach || box[4] > centre[2] + reach || box[5] < centre[2] - reach)
                continue;
            for (int k = 0; k < 9; ++k)
                near_.push_back((triangles_[9 * i + k] - centre[k % 3]) * (k % 3 == 1 ? stretch : 1));
        }
    }

    const Voxels& v_;
    const std::vector<float>& triangles_;
    const std::vector<uint8_t>& floor_;
    rcCompactHeightfield& open_;
    const float widest_;  // a wider passage comes through erosion whole
    std::vector<Place> measured_, front_;
    std::vector<uint32_t> stamps_;
    uint32_t stamp_ = 0;
    std::vector<Flat> edge_;
    std::vector<float> room_, boxes_, near_;
    std::vector<uint8_t> barred_;
};

// The span of a column that a body at that height would stand on or walk into.
const rcSpan* span_in_the_way(const rcSpan* span, int height, const Voxels& voxels) {
    while (span && int(span->smax) < height - voxels.climb) span = span->next;
    return span && int(span->smin) < height + voxels.crouch ? span : nullptr;
}

}  // namespace

void bridge_cracks(rcContext& context, const Voxels& voxels, rcHeightfield& solid) {
    struct Filling {
        int x, z, height;
        uint8_t area;
    };
    std::vector<Filling> fillings;
    const auto bridge = [&](int x, int z, int dx, int dz, const rcSpan& from) {
        for (int k = 1; k <= voxels.radius + 2 && x + k * dx < solid.width && z + k * dz < solid.height; ++k) {
            const rcSpan* met =
                span_in_the_way(solid.spans[(z + k * dz) * solid.width + x + k * dx], from.smax, voxels);
            if (!met) continue;
            if (met->area && int(met->smax) <= int(from.smax) + voxels.climb)
                for (int i = 1; i < k; ++i)
                    fillings.push_back(
                        {x + i * dx, z + i * dz, int(std::min(from.smax, met->smax)), uint8_t(from.area)});
            return;
        }
    };
    for (int z = 0; z < solid.height; ++z)
        for (int x = 0; x < solid.width; ++x)
            for (const rcSpan* span = solid.spans[z * solid.width + x]; span; span = span->next)
                if (span->area && (!span->next || int(span->next->smin) - int(span->smax) >= voxels.crouch)) {
                    bridge(x, z, 1, 0, *span);
                    bridge(x, z, 0, 1, *span);
                }
    for (const Filling& f : fillings)
        if (!span_in_the_way(solid.spans[f.z * solid.width + f.x], f.height, voxels))
            rcAddSpan(&context, solid, f.x, f.z, uint16_t(std::max(f.height - 1, 0)), uint16_t(f.height), f.area, 1);
}

void restore_narrows(const Voxels& voxels, const std::vector<float>& triangles, const std::vector<uint8_t>& floor,
                     rcCompactHeightfield& open) {
    Narrows(voxels, triangles, floor, open).restore();
}

}  // namespace defilade
