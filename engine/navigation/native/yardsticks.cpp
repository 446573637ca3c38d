// Detour used as its own samples use it, with nothing of ours around it, to measure ourselves against.
#include <DetourCommon.h>
#include <DetourCrowd.h>

#include "mesh.h"

namespace defilade {
namespace {

constexpr float kExtents[3] = {2, 1, 2};  // metres, as for our own paths
constexpr int kLongestPath = 4096;        // polygons

// Returns how many of the paths were complete.
size_t bare_paths(const Mesh& mesh, Points starts, Points ends, const Filter& costs) {
    require(starts.shape(0) == ends.shape(0), "there must be as many ends as starts");
    dtNavMeshQuery& query = mesh.query();
    std::vector<dtPolyRef> corridor(kLongestPath);
    std::vector<float> corners(kLongestPath * 3);
    size_t complete = 0;
    for (size_t i = 0; i < starts.shape(0); ++i) {
        float from[3], to[3], start[3], end[3];
        dtPolyRef first = 0, last = 0;
        int polygons = 0, count = 0;
        to_detour(starts.data() + i * 3, from);
        to_detour(ends.data() + i * 3, to);
        query.findNearestPoly(from, kExtents, &mesh.ground(), &first, start);
        query.findNearestPoly(to, kExtents, &mesh.ground(), &last, end);
        if (!first || !last) continue;
        query.findPath(first, last, start, end, &costs.detour, corridor.data(), &polygons, kLongestPath);
        if (!polygons) continue;
        query.findStraightPath(start, end, corridor.data(), polygons, corners.data(), nullptr, nullptr, &count,
                               kLongestPath);
        complete += corridor[polygons - 1] == last;
    }
    return complete;
}

class BareCrowd {
public:
    BareCrowd(const Mesh& mesh, Points starts, Points goals, double radius, double height, double speed) {
        constexpr size_t kMostAgents = 16000;  // its proximity grid counts to 65,535 in quarters
        require(starts.shape(0) == goals.shape(0) && within(double(starts.shape(0)), 1, kMostAgents),
                "there must be from 1 to 16,000 starts, and as many goals");
        require(within(radius, 0.05, 5) && within(height, 0.1, 10) && within(speed, 0.01, 100),
                "the agents' size or speed is out of range");
        // The crowd only reads the mesh, though it asks for more.
        if (!crowd_ || !crowd_->init(int(starts.shape(0)), float(radius), const_cast<dtNavMesh*>(&mesh.detour())))
            throw std::bad_alloc();
        *crowd_->getEditableFilter(0) = mesh.ground();
        // Recast's demo calls this sampling "medium". Finer ones cost more, and would flatter us.
        dtObstacleAvoidanceParams sampling = *crowd_->getObstacleAvoidanceParams(0);
        sampling.velBias = 0.5f;
        sampling.adaptiveDivs = 5;
        sampling.adaptiveRings = 2;
        sampling.adaptiveDepth = 2;
        crowd_->setObstacleAvoidanceParams(0, &sampling);
        dtCrowdAgentParams params{};
        params.radius = float(radius);
        params.height = float(height);
        params.maxSpeed = float(speed);
        params.maxAcceleration = 4 * params.maxSpeed;
        params.collisionQueryRange = 12 * params.radius;
        params.pathOptimizationRange = 30 * params.radius;
        params.separationWeight = 2;
        params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_SEPARATION |
                             DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
        for (size_t i = 0; i < starts.shape(0); ++i) add(mesh, params, starts.data() + i * 3, goals.data() + i * 3);
    }

    void update(double seconds) {
        require(within(seconds, 1e-4, 1), "a step must be from 0.0001 to 1 s");
        crowd_->update(float(seconds), nullptr);
    }

    int moving() {
        constexpr float kCreep = 0.1f;  // m/s
        int count = 0;
        for (int i = 0; i < crowd_->getAgentCount(); ++i)
            count += crowd_->getAgent(i)->active && dtVlen(crowd_->getAgent(i)->vel) > kCreep;
        return count;
    }

private:
    // Each agent is handed its path, because the crowd's own queue would leave most of them standing.
    void add(const Mesh& mesh, const dtCrowdAgentParams& params, const double* from, const double* to) {
        constexpr size_t kCorridor = 255;  // polygons that an agent can hold
        float start[3], wanted[3], goal[3];
        to_detour(from, start);
        to_detour(to, wanted);
        const int index = crowd_->addAgent(start, &params);
        const dtPolyRef last = mesh.nearest(wanted, kExtents[0], kExtents[1], goal);
        if (index < 0 || !last) return;
        dtCrowdAgent& agent = *crowd_->getEditableAgent(index);
        std::vector<dtPolyRef> polygons;
        if (mesh.corridor(agent.corridor.getFirstPoly(), last, agent.npos, goal, mesh.ground(), polygons) == kNone) return;
        if (polygons.size() > kCorridor) polygons.resize(kCorridor);
        agent.targetRef = polygons.back();
        mesh.query().closestPointOnPoly(agent.targetRef, goal, agent.targetPos, nullptr);
        agent.corridor.setCorridor(agent.targetPos, polygons.data(), int(polygons.size()));
        agent.targetState = DT_CROWDAGENT_TARGET_VALID;
    }

    std::unique_ptr<dtCrowd, void (*)(dtCrowd*)> crowd_{dtAllocCrowd(), dtFreeCrowd};
};

}  // namespace
}  // namespace defilade

void bind_yardsticks(nb::module_& module) {
    using namespace defilade;
    module.def("bare_paths", &bare_paths);
    nb::class_<BareCrowd>(module, "BareCrowd")
        .def(nb::init<const Mesh&, Points, Points, double, double, double>(), nb::keep_alive<1, 2>())
        .def("update", &BareCrowd::update)
        .def("moving", &BareCrowd::moving);
}
