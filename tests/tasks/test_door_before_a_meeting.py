"""One who is early for a meeting behind a door goes in with the others."""

import yard

from motion_fusion_addon import api


def test_one_who_is_early_does_not_open_the_door_a_second_time(scene):
    for add in (yard.add_floor, yard.add_wall, yard.add_door):
        add()
    api.mark([scene.objects["Door"]], kind="DOOR")
    api.add_character("Ada", start=(-1.5, 0, 0))
    api.add_character("Bo", start=(-3, 1.5, 0))
    api.add_task("Ada", "go", to=(6, -3, 0))
    api.add_task("Ada", "wait", seconds=25)
    api.add_task("Ada", "talk", at=(3, 0, 0), seconds=1, label="chat")
    api.add_task("Bo", "join", task="chat")
    assert not api.fuse().problems
    scene.frame_set(14 * scene.render.fps)
    bo = scene.objects["Bo"]
    assert (bo.matrix_world @ bo.pose.bones["hips"].head).x > 1
