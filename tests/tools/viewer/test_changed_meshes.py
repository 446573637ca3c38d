"""Meshes that are moved, freed or instantiated, as they are drawn."""

import pytest
from panda3d.core import NodePath

from defilade.components import Transform
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.tools.viewer.scene.level_view import LevelView
from defilade.tools.viewer.session import Session


def test_what_is_drawn_follows_the_tree_and_is_rewound():
    level = build_level(Sketch().floor(10, 10).box("Post", (0, 0, 0), (1, 1, 3)).scene())
    match = Match(level, {"red.bots": 1, "blue.bots": 0})
    session, view = Session(Timeline.live(match), (640, 480)), LevelView(NodePath("scene"))
    view.show(level.imported.parts)

    def far_corner(tick):
        session.seek(tick)
        view.show_copies(session.timeline.frame().copies, level.model.parts_for)
        view.place_props(session.timeline.frame().props)
        return pytest.approx(tuple(view.root.get_tight_bounds()[1]), abs=1e-4)

    post = match.tree.get_node("Level/Post")
    session.play("red")
    post.move_to((4, 0, 0))
    post.get(Transform).roll = 90
    session.timeline.step()
    match.tree.instantiate(match.tree.pack(post))[0].move_to((0, 9, 2))
    post.queue_free()
    match.tree.node(session.selected).queue_free()
    session.timeline.step({"move": (1, 0)})
    session.settle()
    assert not session.is_playing and session.explanation is None
    assert [far_corner(tick) for tick in (1, 2, 0, 2)] == [
        (7, 5, 0.5),
        (5, 9.5, 2.5),
        (5, 5, 3),
        (5, 9.5, 2.5),
    ]
