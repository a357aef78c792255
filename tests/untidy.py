"""Seeded shots with tasks in ordinary, untidy rooms:  python tests/untidy.py SEED COUNT FOLDER [DATA]

Each can be done. Seats, props and doors lie within the manual's limits for those who use them, there is floor
to stand on before each, and a way leads between all places, whoever has come to a stand. The `[notes]` tell
the referee who holds a prop and which way a seat faces.
"""

import json
import math
import sys
from pathlib import Path
from random import Random

import numpy as np
from untidy_rooms import PIECES, NoRoomError, Pose, Room, on_legs, solid

NAMES = ("Ada", "Bo", "Cy")
RIGS = {"human-male.glb": 1.0, "template.fbx": 1.0, "cryptovoxels.vrm": 0.88}
"""With the length of their legs beside the mannequin's."""
SEATS = ("Chair", "Chair", "Armchair", "Sofa", "Bench", "Stool")
CHILD = 1.45
"""Metres of height under which feet hang from a seat that an adult's would meet on tiptoe."""
STANDS = ("Table", "LowTable", "Counter", "Chest", None)
"""What a prop lies on. None is the floor."""
HALL = (11.0, 14.0), (4.5, 6.5)
PACK = "male1.npz"


class Blocking:
    """A room, its cast and the shot's other keys, as they are drawn."""

    def __init__(self, random, length=(5.0, 7.5), width=(4.2, 6.0)):
        self.random, self.room = random, Room(random, random.uniform(*length), random.uniform(*width))
        self.cast, self.keys, self.notes, self.starts, self.ends = [], {}, {}, [], []
        self.seats = []

    def chance(self, share):
        return self.random.random() < share

    def seconds(self, low, high):
        return round(self.random.uniform(low, high), 1)

    def person(self):
        height = self.random.uniform(*((1.15, 1.45) if self.chance(0.12) else (1.52, 1.98)))
        self.cast.append({"name": NAMES[len(self.cast)], "height": round(height, 2), "task": []})
        return self.cast[-1]

    def start(self, who, **where):
        self.starts.append(self.room.spot(apart=self.starts, **where))
        who["start"] = self.room.point(self.starts[-1])
        if self.chance(0.25):
            who["heading"] = self.random.randrange(-180, 180)
        return self.starts[-1]

    def end(self, **where):
        self.ends.append(self.room.spot(apart=self.ends, **where))
        return self.room.point(self.ends[-1])

    def venue(self, room):
        """Open floor, on which nobody starts or ends."""
        at = self.room.spot(room)
        self.room.keep(Pose(*at[:2]), (-room, room, -room, room))
        return self.room.point(at)

    def seat(self, sitters, kinds=SEATS, side=0):
        """The name of a seat that suits these, and its pose. A chair may be pulled out from a table."""
        kind, tallest = self.random.choice(kinds), max(who["height"] for who in sitters)
        boxes, (depth, width, height) = self.room.drawn(kind)
        least = 0.4 * len(sitters) if len(sitters) > 1 else 0.33 * (kind == "Armchair")
        if width < least * tallest:
            raise NoRoomError
        if kind == "Chair" and self.chance(0.5):
            gap = 0.25 * tallest + self.random.uniform(0, 0.2)
            table = np.add(on_legs(0.8, 1.2, 0.75), (gap + 0.8, self.random.uniform(-0.15, 0.15), 0))
            around = solid(depth + gap + 0.85, 2.4, 1.0) + np.array([gap + 0.8, 0, 0])
            name, pose = self.room.named(kind), self.room.place_for(around, side=side, by_a_wall=0.2)
            self.room.add(name, boxes, pose, blocks=True)
            self.room.add(self.room.named("Table"), table, pose, blocks=True)
            self.room.keep(pose, (-depth - 0.3, gap, -1.2, 1.2))
            self.room.visited.append(pose.out((-0.1, 0.8, 0)))
        else:
            name, pose = self.room.furnish(kind, boxes, before=1.0, side=side)
        if kind not in ("Bench", "Stool"):
            turn = pose.turn + self.room.pose.turn
            self.notes.setdefault("facing", {})[name] = [
                round(math.cos(turn), 3),
                round(math.sin(turn), 3),
                0,
            ]
        self.seats += [(who, height) for who in sitters]
        return name, pose

    def note_hanging_feet(self):
        """The referee takes them for a leap."""
        for who, seat in self.seats:
            legs = RIGS[Path(who["rig"]).name] if "rig" in who else 1.0
            if seat > (0.26 if who["height"] < CHILD else 0.3) * who["height"] * legs:
                self.notes["airborne_s"] = 60

    def sit(self, who, seat):
        who["task"].append({"do": "sit", "on": seat, "seconds": self.seconds(1, 2)})

    def shelf(self, size, highest):
        """The pose of a prop's base, and its height: near an edge of a piece, or on the floor."""
        kind = self.random.choice([each for each in STANDS if not each or PIECES[each][3][1] < highest])
        if not kind:
            pose = self.room.place_for(solid(*size), before=1.0)
            self.room.keep(pose, (-size[0] - 0.1, 0, -size[1] / 2 - 0.1, size[1] / 2 + 0.1))
            return Pose(*pose.out((-size[0] / 2, 0, 0))[:2], pose.turn), 0.0
        boxes, (_, width, height) = self.room.drawn(kind)
        pose, spare = self.room.furnish(kind, boxes, before=1.0)[1], max(width / 2 - size[1] / 2 - 0.2, 0)
        at = (-size[0] / 2 - self.random.uniform(0.03, 0.09), self.random.uniform(-spare, spare), 0)
        return Pose(*pose.out(at)[:2], pose.turn + self.random.gauss(0, 0.15)), height

    def fetch(self, holders, small=False):
        """The first of them picks up a prop. Returns a task that puts it down elsewhere."""
        least = min(who["height"] for who in holders)
        if small or self.chance(0.55):
            across = least * self.random.uniform(0.03, 0.05)
            kind, size, highest = "Cup", (across, across, self.random.uniform(0.08, 0.24)), 0.78 * least
        else:
            shares = ((0.1, 0.18), (0.14, 0.26), (0.07, 0.18))
            kind, size, highest = "Box", [least * self.random.uniform(*each) for each in shares], 0.66 * least
        (pose, z), (to, to_z) = self.shelf(size, highest), self.shelf(size, highest)
        self.room.add(kind, np.add(solid(*size), (size[0] / 2, 0, z)), pose, blocks=not z)
        holders[0]["task"].append({"do": "pick_up", "object": kind})
        self.notes["holders"] = {kind: [who["name"] for who in holders]}
        return {"do": "put_down", "at": self.room.point((to.x, to.y, to_z))}

    def finish(self, leave=0.5, passer=0.25):
        """Clutter the room, place the cast, send some on to a goal, and perhaps another across the room."""
        self.room.clutter()
        for who in self.cast:
            self.start(who)
            if self.chance(leave):
                who["goal"] = self.end()
        if len(self.cast) < len(NAMES) and self.chance(passer):
            who = self.person()
            who["goal"] = self.end(near=self.start(who), within=(2.5, 8))
            who["delay"] = self.seconds(0, 3)
        return self


def seats(random):
    """One sits down, or two do: on one seat, or on two."""
    shot = Blocking(random)
    sitters = [shot.person() for _ in range(1 + shot.chance(0.4))]
    shared = len(sitters) > 1 and shot.chance(0.5) and shot.seat(sitters, ("Sofa", "Bench"))
    for who in sitters:
        shot.sit(who, (shared or shot.seat([who]))[0])
    return shot.finish()


def props(random):
    """A prop is moved from one place to another."""
    shot = Blocking(random)
    who = shot.person()
    who["task"].append(shot.fetch([who]))
    return shot.finish(leave=0.35)


def gift(random):
    """A prop is fetched and handed over, and perhaps put down."""
    shot = Blocking(random)
    giver, taker = shot.person(), shot.person()
    put_down = shot.fetch([giver, taker])
    giver["task"].append(
        {"do": "give", "label": "gift"} | ({"at": shot.venue(0.9)} if shot.chance(0.6) else {})
    )
    taker["task"] += [{"do": "join", "task": "gift"}, *[put_down] * shot.chance(0.5)]
    return shot.finish(leave=0.3, passer=0.1)


def drink(random):
    """One fetches a cup, and sits down with it."""
    shot = Blocking(random)
    who = shot.person()
    shot.fetch([who], small=True)
    shot.sit(who, shot.seat([who])[0])
    return shot.finish(leave=0.0, passer=0.15)


def doors(random):
    """One to three pass a shut door, either way. The first may come in to sit down."""
    shot = Blocking(random, length=(7.0, 9.0), width=(3.6, 5.0))
    shot.room.divide()
    shot.keys["doors"] = ["Door"]
    if shot.chance(0.2):
        shot.keys["door"] = [{"object": "Door", "leave": "open"}]
    cast = [shot.person() for _ in range(random.choice((1, 1, 1, 2, 2, 3)))]
    if shot.chance(0.2):
        shot.sit(cast[0], shot.seat(cast[:1], side=1)[0])
    shot.room.clutter()
    for who in cast:
        side = 1 if who is cast[0] or shot.chance(0.6) else -1
        shot.start(who, side=-side)
        if not who["task"]:
            who["goal"] = shot.end(side=side)
        if who is not cast[0] and shot.chance(0.5):
            who["delay"] = shot.seconds(0.5, 3)
    return shot


def talk(random):
    """Two or three come together and talk."""
    shot = Blocking(random)
    host, *guests = (shot.person() for _ in range(2 + shot.chance(0.4)))
    where = {"at": shot.venue(1.0)} if shot.chance(0.65) else {}
    host["task"].append({"do": "talk", "label": "chat", "seconds": shot.seconds(2.5, 4.5), **where})
    for who in guests:
        who["task"].append({"do": "join", "task": "chat"})
    return shot.finish(leave=0.4)


def together(random):
    """Two or three cross a hall side by side. Clutter leaves an aisle, as the referee faults a file."""
    shot = Blocking(random, *HALL)
    leader, *others = (shot.person() for _ in range(2 + shot.chance(0.3)))
    half = 0.3 + 0.85 * len(others)  # The whole row may be on one side of its leader.
    start = shot.start(leader, room=half - 0.05, side=-1)
    go = {"do": "go", "label": "walk", "to": shot.end(room=half - 0.05, near=start, within=(7, 12))}
    if shot.chance(0.15):
        go["hold_hands"], shot.notes["clash_frames"] = True, 10_000  # The referee takes a clasp for a clash.
    leader["task"].append(go)
    x, y, _ = shot.ends[0] - start
    aisle = Pose(*start[:2], math.atan2(y, x))
    for who in others:
        shot.start(who, near=start, within=(1, 2))
        who["task"].append({"do": "join", "task": "walk"})
    if np.diff(aisle.gap((-9, 9, 0, 0), np.array(shot.starts))).min() < 0:
        raise NoRoomError  # The referee wants the first who joins next to the leader.
    shot.room.keep(aisle, (0, math.hypot(x, y) + 0.8, -half, half))
    shot.room.clutter(by_a_wall=0.85)
    return shot


def follow(random):
    """One crosses a hall, and another keeps behind."""
    shot = Blocking(random, *HALL)
    shot.room.clutter(by_a_wall=0.85)
    leader, follower = shot.person(), shot.person()
    start, distance = shot.start(leader, side=-1), shot.seconds(1.5, 2.5)
    leader["goal"] = shot.end(near=start, within=(6.5, 11))
    shot.start(follower, near=start, within=(1, distance + 0.5))
    follower["task"].append({"do": "follow", "leader": leader["name"], "distance": distance})
    return shot


KINDS = (seats, props, doors, talk, gift, together, seats, doors, props, follow, drink)


def _blocked(kind, random):
    while True:
        try:
            shot = kind(random)
        except NoRoomError:
            continue
        if shot.room.is_connected(shot.ends):
            return shot


def _pack_in(folder, data):
    """The library of takes. Analysing it is slow, so all shots of a folder share one file."""
    if not (folder / PACK).exists():
        from motion_fusion_addon import api

        api.write_pack(data / "takes" / "male1", folder / PACK)
    return PACK


def _value(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_value(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value)


def _table(title, keys):
    return title + "".join(f"{key} = {_value(value)}\n" for key, value in keys.items() if value != [])


def write_shot(seed: int, index: int, folder: Path, data: Path | None = None) -> Path:
    """Write a shot file and its set. With the test `data`, some have real rigs or a library of takes."""
    random, kind = Random(f"untidy {seed} {index}"), KINDS[index % len(KINDS)]
    shot, path = _blocked(kind, random), folder / f"t{seed}_{index:03}_{kind.__name__}.toml"
    keys = {"set": f"{path.stem}.obj", "fps": random.choice((24, 24, 25, 30, 30, 50))}
    keys |= {"seed": random.randrange(1, 100), **shot.keys}
    folder.mkdir(parents=True, exist_ok=True)
    if data and shot.chance(0.2):
        for who in shot.cast[: random.choice((1, 1, 2))]:
            who["rig"] = (data / "rigs" / random.choice(list(RIGS))).resolve().as_posix()
    if data and shot.chance(0.1):
        keys["pack"] = [{"file": _pack_in(folder, data)}]
    shot.note_hanging_feet()
    cast = (_table("[[character]]\n", who) for who in shot.cast)
    path.with_suffix(".obj").write_text(shot.room.obj_text(), "utf-8")
    path.write_text("\n".join([_table("", keys), *cast, _table("[notes]\n", shot.notes)]), "utf-8")
    return path


if __name__ == "__main__":
    first_seed, shots, *folders = sys.argv[1:]
    for number in range(int(shots)):
        print(write_shot(int(first_seed), number, *map(Path, folders)))
