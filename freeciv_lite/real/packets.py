"""The layouts of the Freeciv 3.0 packets that we use.

A layout lists fields as `name:type`, or as a bare type where we do not use the field; `type*3` repeats it.
Types are `struct`'s codes, `s` for a string, and `x16` for a bit vector of 16 bytes. An array is `type[length]`,
where the length is a number, an earlier field, `diff200` (pairs of index and value) or `own` (a leading count).
A name that starts with `#` is the packet's key.
"""

import re
from enum import IntEnum
from typing import NamedTuple

VERSION = (3, 0, 6)
CAPABILITIES = "+Freeciv-3.0-network year32 plrculture32 pingfix researchclr cityculture32"

BUILDING_KIND, UNIT_KIND = 3, 6  # of what a city builds
ACTIVITIES = (
    *("idle", "pollution", "", "mine", "irrigate", "fortified", "", "sentry", "", "pillage", "goto", "explore"),
    *("transform", "", "", "fortifying", "fallout", "", "base", "road", "convert", ""),
)


class Packet(IntEnum):
    """The number of each type of packet."""

    PROCESSING_FINISHED = 1
    JOIN_REQUEST = 4
    JOIN_REPLY = 5
    PASSWORD_REQUEST = 6
    SHUTDOWN = 8
    READY = 11
    ENDGAME_REPORT = 12
    TILE = 15
    GAME = 16
    MAP = 17
    MESSAGE = 25
    CHAT = 26
    CITY_REMOVE = 30
    CITY = 31
    FOREIGN_CITY = 32
    BUY = 34
    CHANGE_PRODUCTION = 35
    MAKE_SPECIALIST = 37
    MAKE_WORKER = 38
    CHANGE_SPECIALIST = 39
    SUGGEST_NAME = 43
    NAME_SUGGESTION = 44
    PLAYER_REMOVE = 50
    PLAYER = 51
    PHASE_DONE = 52
    SET_RATES = 53
    CHANGE_GOVERNMENT = 54
    SET_RESEARCH = 55
    DIPLOMATIC_STATE = 59
    RESEARCH = 60
    UNIT_REMOVE = 62
    UNIT = 63
    FOREIGN_UNIT = 64
    COMBAT = 65
    ORDERS = 73
    DO_ACTION = 84
    PING = 88
    PONG = 89
    OPEN_MEETING = 95
    MEETING_BEGAN = 96
    CANCEL_MEETING = 97
    MEETING_ENDED = 98
    PROPOSE = 99
    CLAUSE = 100
    ACCEPT_TREATY = 103
    TREATY_ACCEPTED = 104
    CANCEL_PACT = 105
    CONNECTION = 115
    START_PHASE = 126
    BEGIN_TURN = 128
    RULESET = 155
    SETTING_NAME = 165
    SETTING_NUMBER = 167
    CHANGE_ACTIVITY = 222
    ENDGAME_PLAYER = 223
    TRADE_ROUTE = 249
    HEARTBEAT = 254


LAYOUTS = {
    Packet.JOIN_REQUEST: "user:s capabilities:s label:s major:I minor:I patch:I",
    Packet.JOIN_REPLY: "accepted:? message:s capabilities:s s connection:h",
    Packet.READY: "player:B ready:?",
    Packet.ENDGAME_REPORT: "categories:B s[categories] players:B",
    Packet.TILE: "#id:i h known:B owner:B B worked:H terrain:B B extras:x16 s*2",
    Packet.GAME: """B*5 h B*2 H B h B I B I H*2 B ? B ? H B*2 B I*2 B ? B I B*3 B B*2 H world_techs:?[diff200] ? I*2 B*5
        B[24] B wonder_owners:B[diff200] B*2 I H B ? H*2 B ?*2 ? ?*2 B[6] ?*3 B ? I phase:h phase_mode:B ?*7 B H ?*2 I I
        I ? B pooled_research:? I B*2 H B h B*2 I*2 ? H B ?*3 turn:h I h year:i ? H ?*2""",
    Packet.MAP: "width:H height:H topology:B",
    Packet.MESSAGE: "text:s i event:h h*3",
    Packet.CHAT: "text:s",
    Packet.CITY_REMOVE: "id:H",
    Packet.CITY: """#id:H tile:i owner:B size:B B*2 happy:B[6] content:B[6] unhappy:B[6] angry:B[6] kinds:B
        specialists:B[kinds] nations:B nation_ids:B[nations] nation_citizens:B[nations] history:I I buy_cost:H
        surplus:h[6] waste:H[6] h[6] output:H[6] h[6] h[6] food_stock:h shield_stock:H routes:B H*2 building_kind:B
        building:B founded:h last_built:h changed_from_kind:B changed_from:B shields_before_change:H disbanded:H
        caravans:H last_surplus:h B bought:? ? was_happy:? ? B b H[own] buildings:x25 x1 name:s""",
    Packet.FOREIGN_CITY: "#id:H tile:i owner:B size:B B occupied:? B ?*2 b buildings:x25 name:s",
    Packet.BUY: "city:H",
    Packet.CHANGE_PRODUCTION: "city:H kind:B item:B",
    Packet.MAKE_SPECIALIST: "city:H tile:i",
    Packet.MAKE_WORKER: "city:H tile:i",
    Packet.CHANGE_SPECIALIST: "city:H old:B new:B",
    Packet.SUGGEST_NAME: "unit:H",
    Packet.NAME_SUGGESTION: "unit:H name:s",
    Packet.PLAYER_REMOVE: "id:B",
    Packet.PLAYER: """#id:B name:s user:s ? score:I ?*2 government:b target_government:b ?[160] B*2 b h team:B ?*2 h*2
        alive:? gold:I tax:B science:B luxury:B H*2 connected:? revolution_ends:h B barbarian:B x20 I*2 h[160] ?*2 B*3
        flags:x1 i[diff200] policies:B i[policies] i[policies]""",
    Packet.PHASE_DONE: "turn:h",
    Packet.SET_RATES: "tax:B luxury:B science:B",
    Packet.CHANGE_GOVERNMENT: "government:b",
    Packet.SET_RESEARCH: "tech:B",
    Packet.DIPLOMATIC_STATE: "#id:I player:B other:B state:B H B H",
    Packet.RESEARCH: "#id:B count:I future:H researching:B cost:I bulbs:i goal:B i inventions:s",
    Packet.UNIT_REMOVE: "id:H",
    Packet.UNIT: """#id:H owner:B B tile:i b home:H B[6] veteran:B ?*6 type:B carrier:H b moves:H hp:B B progress:H H i
        activity:B target:b B b*2 ? steps:H H ?*2 B[steps] b[steps] B[steps] h[steps] B[steps] B i""",
    Packet.FOREIGN_UNIT: "#id:H owner:B tile:i b type:B veteran:B ?*2 hp:B activity:B target:b carrier:H use:B H",
    Packet.COMBAT: "attacker:H defender:H attacker_hp:B defender_hp:B ?*2",
    Packet.ORDERS: "unit:H start:i steps:H repeat:? vigilant:? order:B direction:b activity:B target:h action:B end:i",
    Packet.DO_ACTION: "unit:H target:i detail:h name:s action:B",
    Packet.OPEN_MEETING: "other:B",
    Packet.MEETING_BEGAN: "other:B B",
    Packet.CANCEL_MEETING: "other:B",
    Packet.MEETING_ENDED: "other:B B",
    Packet.PROPOSE: "other:B giver:B kind:B value:I",
    Packet.CLAUSE: "other:B giver:B kind:B I",
    Packet.ACCEPT_TREATY: "other:B",
    Packet.TREATY_ACCEPTED: "other:B by_me:? ?",
    Packet.CANCEL_PACT: "other:B clause:B",
    Packet.CONNECTION: "#id:h used:? ? observer:? player:B B user:s s*2",
    Packet.START_PHASE: "phase:h",
    Packet.RULESET: """H units:H buildings:H H techs:H extras:H H*9 governments:H H*2 terrains:H specialists:H s*3 ?
        title:s s H""",
    Packet.SETTING_NAME: "#id:H name:s s*2 B",
    Packet.SETTING_NUMBER: "#id:H ?*3 B value:i i*3",
    Packet.CHANGE_ACTIVITY: "unit:H activity:B target:b",
    Packet.ENDGAME_PLAYER: "categories:B id:B score:H I[categories] winner:?",
    Packet.TRADE_ROUTE: "city:H index:B partner:H value:H B*2",
}

# All other packets with fields are sent as differences from the last one with the same key.
WHOLE = frozenset({Packet.JOIN_REQUEST, Packet.JOIN_REPLY, Packet.ENDGAME_REPORT, Packet.ENDGAME_PLAYER})

# After the packet on the left, the server forgets what it last sent of the types on the right for that id.
FORGETS = {
    Packet.CITY_REMOVE: (Packet.CITY, Packet.FOREIGN_CITY),
    Packet.CITY: (Packet.FOREIGN_CITY,),
    Packet.FOREIGN_CITY: (Packet.CITY,),
    Packet.UNIT_REMOVE: (Packet.UNIT, Packet.FOREIGN_UNIT),
    Packet.UNIT: (Packet.FOREIGN_UNIT,),
    Packet.FOREIGN_UNIT: (Packet.UNIT,),
    Packet.PLAYER_REMOVE: (Packet.PLAYER,),
}

# It forgets all of these when the connection changes its player.
OF_ONE_VIEW = (Packet.TILE, Packet.CITY, Packet.FOREIGN_CITY, Packet.UNIT, Packet.FOREIGN_UNIT, Packet.RESEARCH)


class Field(NamedTuple):
    """One field of a layout."""

    name: str
    type: str
    length: str  # empty unless it is an array
    is_key: bool


def fields(layout: str) -> list[Field]:
    """Return a layout's fields; those without a name are named by their position.

    >>> [field.name for field in fields("#id:H B*2 sizes:B[6]")]
    ['id', '1', '2', 'sizes']
    """
    result: list[Field] = []
    for key, name, kind, length, times in re.findall(r"(#?)(?:(\w+):)?([\w?]+)(?:\[(\w+)\])?(?:\*(\d+))?", layout):
        for _ in range(int(times or 1)):
            result.append(Field(name or str(len(result)), kind, length, bool(key)))
    return result
