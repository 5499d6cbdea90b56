"""The layouts of the packets that we use, for all versions of Freeciv.

A layout lists fields as `name:type`, or as a bare type where we do not use the field.

| notation | meaning |
|---|---|
| `B`, `h`, `?`, ... | a number or a truth value, by `struct`'s code; `(Bi)` is a record of several |
| `s`, `x16` | a string; a bit vector of 16 bytes |
| `{player}` | a type or a size that depends on the version: see `versions.py` |
| `B[6]`, `B[kinds]`, `B[own]` | an array, whose length is fixed, is an earlier field, or comes first |
| `B[diff200]` | an array of 200, of which only the changed items are sent |
| `#id:H` | the packet's key |
| `B*3` | three such fields |
| `B>=3.1`, `B<3.1` | a field that only these versions have |
| `...` | a field that we leave unread, with all that follow it |
"""

import re
from enum import IntEnum
from typing import NamedTuple

from freeciv_lite.real.versions import Version

TECH_KIND, GOVERNMENT_KIND, BUILDING_KIND, TERRAIN_KIND, UNIT_KIND = 1, 2, 3, 4, 6  # of things built or required
UNREAD = "..."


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
    CITIZENS = 46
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
    ASK_ACTIONS = 87
    PING = 88
    PONG = 89
    LEGAL_ACTIONS = 90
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
    LAUNCH_SHIP = 135
    PLACE_SHIP_PART = 136
    SHIP = 137
    UNIT_RULE = 140
    TECH_RULE = 144
    BUILDING_RULE = 150
    TERRAIN_RULE = 151
    RULESET = 155
    SETTING_NAME = 165
    SETTING_SWITCH = 166
    SETTING_NUMBER = 167
    SETTING_CHOICE = 169
    EFFECT_RULE = 175
    RESOURCE_RULE = 177
    CHANGE_ACTIVITY = 222
    ENDGAME_PLAYER = 223
    TRADE_ROUTE = 249
    HEARTBEAT = 254


_REQUIREMENT = "(BiB???)"  # kind, value, range, survives, present, quiet
_STEP = "(BBihBb)"  # order, activity, target, detail, action, direction

LAYOUTS = {
    Packet.JOIN_REQUEST: "user:s capabilities:s label:s major:I minor:I patch:I",
    Packet.JOIN_REPLY: "accepted:? message:s capabilities:s s connection:h",
    Packet.READY: "player:{player} ready:?",
    Packet.ENDGAME_REPORT: "categories:B s[categories] players:{player}",
    Packet.TILE: """#id:i h known:B owner:{player} {player} worked:{id} terrain:B B extras:x{extra_bytes} b>=3.1 h>=3.1
        s*2""",
    Packet.GAME: """add_to_size_limit:B {player} B*2 ?*2>=3.1 B h base_tech_cost:{amount} H>=3.2 B H B h B I B I H*2
        H>=3.1 celebrate_size_limit:B ? B ? ?>=3.2 H B*2 B I*2 x{action_bytes}>=3.1 B ? food_cost:{amount} I B*3 B B
        B>=3.1 ?>=3.2 B H world_techs:?[diff{techs}] ? I*2 B ?>=3.2 I>=3.1 B b*2 granary_food_inc:{amount}
        granary_food_ini:{amount}[24] granary_sizes:B wonder_owners:{player}[diff200] happy_cost:{amount} B I H B
        illness_on:? H*2 init_city_radius_sq:B ?*2 ? ? ? ?*3>=3.1 B*6>=3.1 min_city_center:{amount}[6] ?*3 B ?
        I phase:h phase_mode:B ? ?>=3.1 ?*6 B H ? ? I I I<3.1 ?<3.1 B>=3.1 B pooled_research:? I B*2
        H B h B*2 I*2 tired_attack:? H B ?*3 turn:h I h<3.1 year:i ? B>=3.2 H ? ?<3.1 h*2>=3.1 H>=3.1 B>=3.1""",
    Packet.MAP: "width:H height:H topology:B wrap:B>=3.2 h*2>=3.2",
    Packet.MESSAGE: "text:s i event:h turn:h h sender:h",
    Packet.CHAT: "text:s",
    Packet.CITY_REMOVE: "id:{id}",
    Packet.CITY: """#id:{id} tile:i owner:{player} H>=3.2 size:B B*2 B>=3.1 happy:B[6] content:B[6] unhappy:B[6]
        angry:B[6] kinds:B specialists:B[kinds] nations:B<3.1 nation_ids:B[nations]<3.1 nation_citizens:B[nations]<3.1
        history:I I buy_cost:{large} surplus:h[6] waste:H[6] h[6] output:H[6] h[6] h[6] food_stock:h shield_stock:H
        routes:B H*2 building_kind:B building:B founded:h last_built:h changed_from_kind:B changed_from:B
        shields_before_change:H disbanded:H caravans:H last_surplus:h B bought:? ? was_happy:? ?>=3.2 ? B b H>=3.1
        H[own] buildings:x25 x1 B*2>=3.2 name:s""",
    Packet.CITIZENS: "#id:{id} nations:B nation_ids:H[nations] nation_citizens:B[nations]",  # from 3.1 on
    Packet.FOREIGN_CITY: """#id:{id} tile:i owner:{player} H>=3.2 size:B B B>=3.1 occupied:? B ?*2 b buildings:x25
        name:s""",
    Packet.BUY: "city:{id}",
    Packet.CHANGE_PRODUCTION: "city:{id} kind:B item:B",
    Packet.MAKE_SPECIALIST: "city:{id} tile:i",
    Packet.MAKE_WORKER: "city:{id} tile:i",
    Packet.CHANGE_SPECIALIST: "city:{id} old:B new:B",
    Packet.SUGGEST_NAME: "unit:{id}",
    Packet.NAME_SUGGESTION: "unit:{id} name:s",
    Packet.PLAYER_REMOVE: "id:{player}",
    Packet.PLAYER: """#id:{player} name:s user:s ? score:i ?*2 government:b target_government:b ?[{players}]<3.2
        x{player_bytes}>=3.2 B*2 b h team:{player} ?*2 h*2 alive:? h>=3.2 gold:I tax:B science:B luxury:B I>=3.1 H*2
        connected:? revolution_ends:h B barbarian:B x{player_bytes} x{player_bytes}>=3.2 I*2 h[{players}] ?*2 B*3
        flags:x1 i[diff200] policies:B i[policies] i[policies] h[policies]>=3.1""",
    Packet.PHASE_DONE: "turn:h",
    Packet.SET_RATES: "tax:B luxury:B science:B",
    Packet.CHANGE_GOVERNMENT: "government:b",
    Packet.SET_RESEARCH: "tech:{rule}",
    Packet.DIPLOMATIC_STATE: "#id:I player:{player} other:{player} state:B H B H",
    Packet.RESEARCH: "#id:B count:I future:H researching:{rule} cost:I bulbs:i goal:{rule} i inventions:s",
    Packet.UNIT_REMOVE: "id:{id}",
    Packet.UNIT: """#id:{id} owner:{player} {player} tile:i b home:{id} B[6] veteran:B ?<3.1 B>=3.1 ?*5 h*2>=3.2
        type:{rule} carrier:{id} b moves:{large} hp:B fuel:B progress:H H i activity:B target:b B b*2 ? steps:H H ?*2
        B[steps]<3.1 b[steps]<3.1 B[steps]<3.1 h[steps]<3.1 B[steps]<3.1 {step}[steps]>=3.1 B i""",
    Packet.FOREIGN_UNIT: """#id:{id} owner:{player} tile:i b type:{rule} veteran:B ?*2 hp:B activity:B target:b
        carrier:{id} use:B {id}""",
    Packet.COMBAT: "attacker:{id} defender:{id} attacker_hp:B defender_hp:B ?*2",
    Packet.ORDERS: "unit:{id} start:i steps:H ?*2 B<3.1 direction:b<3.1 B<3.1 h<3.1 B<3.1 step:{step}>=3.1 end:i",
    Packet.DO_ACTION: "unit:{id} target:i detail:h name:s action:B",
    Packet.ASK_ACTIONS: "unit:{id} {id} tile:i detail:b>=3.1 ?<3.1 B>=3.1",
    Packet.LEGAL_ACTIONS: "unit:{id} {id}*2 i b>=3.1 ?<3.1 B>=3.1 chances:(BB)[{actions}]",
    Packet.OPEN_MEETING: "other:{player}",
    Packet.MEETING_BEGAN: "other:{player} {player}",
    Packet.CANCEL_MEETING: "other:{player}",
    Packet.MEETING_ENDED: "other:{player} {player}",
    Packet.PROPOSE: "other:{player} giver:{player} kind:B value:I",
    Packet.CLAUSE: "other:{player} giver:{player} kind:B I",
    Packet.ACCEPT_TREATY: "other:{player}",
    Packet.TREATY_ACCEPTED: "other:{player} by_me:? ?",
    Packet.CANCEL_PACT: "other:{player} clause:B",
    Packet.CONNECTION: "#id:h used:? ? observer:? player:{player} B user:s s*2",
    Packet.START_PHASE: "phase:h",
    Packet.PLACE_SHIP_PART: "kind:B number:B",
    Packet.SHIP: "#id:{player} state:B structurals:B components:B modules:B ...*13",
    Packet.RULESET: """H units:H buildings:H H techs:H extras:H H*9 governments:H H*2 terrains:H specialists:H H*2>=3.1
        s*3 ? title:s s s>=3.1 H<3.2 I>=3.2 H>=3.2""",
    Packet.UNIT_RULE: """id:{rule} s name:s s*6 s>=3.2 unit_class:B build_cost:H pop_cost:B attack:B defense:B
        move_rate:{large} tech:B<3.2 building:B<3.1 government:b<3.1 count:B>=3.1 reqs:{requirement}[count]>=3.1
        vision_radius_sq:H transport_cap:B hitpoints:B firepower:B obsolete_by:B B*2 fuel:B happy_cost:B upkeep:B[6]
        ...*19 ...>=3.1""",
    Packet.TECH_RULE: "id:{rule} root:{rule} count:B reqs:{requirement}[count] B removed:? x2 cost:I I s name:s s*3",
    Packet.BUILDING_RULE: """id:B B s name:s s*2 s>=3.2 count:B reqs:{requirement}[count] obsoleters:B
        obsolete_by:{requirement}[obsoleters] build_cost:H upkeep:B ...*5 ...>=3.2""",
    Packet.TERRAIN_RULE: """id:B B x3 x4 s name:s s*2 s>=3.2 movement_cost:B<3.2 movement_cost:H>=3.2 defense_bonus:h
        output:B[6] count:B B[count] B[count]>=3.2 road_incr_pct:H[6] base_time:B road_time:B B<3.1 B*4>=3.1
        irrigation_food_incr:B irrigation_time:B B<3.1 mining_shield_incr:B mining_time:B ...*10 ...>=3.1""",
    Packet.EFFECT_RULE: "type:B value:i ? B count:B reqs:{requirement}[count]",
    Packet.RESOURCE_RULE: "id:B output:B[6]",
    Packet.SETTING_NAME: "#id:H name:s s*2 B",
    Packet.SETTING_SWITCH: "#id:H visible:? ?*2 B value:? ?",
    Packet.SETTING_NUMBER: "#id:H visible:? ?*2 B value:i i*3",
    Packet.SETTING_CHOICE: "#id:H visible:? ?*2 B value:b b count:b choices:s[count] s[count]",
    Packet.CHANGE_ACTIVITY: "unit:{id} activity:B target:b",
    Packet.ENDGAME_PLAYER: "categories:B id:{player} score:H<3.1 score:i>=3.1 i[categories] winner:?",
    Packet.TRADE_ROUTE: "city:{id} index:B partner:{id} value:H B*2",
}

# All other packets with fields are sent as differences from the last one with the same key.
WHOLE = frozenset({Packet.JOIN_REQUEST, Packet.JOIN_REPLY, Packet.ENDGAME_REPORT, Packet.ENDGAME_PLAYER})

# After the packet on the left, the server forgets what it last sent of the types on the right for that id.
FORGETS = {
    Packet.CITY_REMOVE: (Packet.CITY, Packet.FOREIGN_CITY, Packet.CITIZENS),
    Packet.CITY: (Packet.FOREIGN_CITY,),
    Packet.FOREIGN_CITY: (Packet.CITY, Packet.CITIZENS),
    Packet.UNIT_REMOVE: (Packet.UNIT, Packet.FOREIGN_UNIT),
    Packet.UNIT: (Packet.FOREIGN_UNIT,),
    Packet.FOREIGN_UNIT: (Packet.UNIT,),
    Packet.PLAYER_REMOVE: (Packet.PLAYER,),
}

# It forgets all of these when the connection changes its player.
OF_ONE_VIEW = frozenset(
    {
        Packet.TILE,
        Packet.CITY,
        Packet.CITIZENS,
        Packet.FOREIGN_CITY,
        Packet.UNIT,
        Packet.FOREIGN_UNIT,
        Packet.RESEARCH,
        Packet.SHIP,
    }
)

_FIELD = re.compile(r"(#?)(?:(\w+):)?([\w?().]+)(?:\[(\w+)\])?(?:\*(\d+))?(?:(<|>=)([\d.]+))?")


class Field(NamedTuple):
    """One field of a layout."""

    name: str
    type: str
    length: str  # empty unless it is an array
    is_key: bool


def fields(layout: str, version: Version) -> list[Field]:
    """Return the fields that a layout has in a version; those without a name are named by their position.

    >>> from freeciv_lite.real.versions import VERSIONS
    >>> [(field.name, field.type) for field in fields("#id:{id} B*2 old:b<3.1 sizes:B[6]", VERSIONS["3.2"])]
    [('id', 'I'), ('1', 'B'), ('2', 'B'), ('sizes', 'B')]
    """
    result: list[Field] = []
    text = layout.format(**version.widths, requirement=_REQUIREMENT, step=_STEP)
    for key, name, kind, length, times, sign, bound in _FIELD.findall(text):
        if not sign or (version.name >= bound) == (sign == ">="):
            for _ in range(int(times or 1)):
                result.append(Field(name or str(len(result)), kind, length, bool(key)))
    return result
