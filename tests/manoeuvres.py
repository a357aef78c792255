"""A mannequin for each basic manoeuvre, on an open floor and far from the others."""

from functools import cache

from staging import box, fused, mannequin

from motion_fusion_addon.core.navigation.build.world import World


@cache
def open_floor():
    return World(box(-3, 15, -1, 0, -3, 40))


@cache
def manoeuvres(seed):
    """The take: a straight walk, three turns, a step aside and one back, and a long wait."""

    def who(name, y, goal, via=None, delay=1.0, **settings):
        via = [(4, y, 0)] if via else []
        end = (goal[0], y + goal[1], 0)
        return mannequin(name, start=(0, y, 0), goal=end, via=via, heading=0.0, delay=delay, **settings)

    cast = [
        who("straight", 0, (12, 0)),
        who("turn90", 4, (4, 4), via=True),
        who("turn135", 12, (1, 3), via=True),
        who("turn180", 20, (0.5, 0), via=True),
        who("sidestep", 25, (0, 0.7), face=(9, 25.7, 0)),
        who("backstep", 30, (-0.7, 0), face=(9, 30, 0)),
        who("wait", 35, (2, 0), delay=38.0),
    ]
    return fused(open_floor(), *cast, seed=seed)
