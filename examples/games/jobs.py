"""Scheduling: one machine, and jobs that pay only if they end by their deadline."""

from reasoner.simple import SimpleGame, action

# hours, deadline, pay
JOBS = dict(
    a=(3, 4, 7),
    b=(2, 5, 6),
    c=(5, 9, 12),
    d=(1, 9, 2),
    e=(4, 12, 11),
    f=(6, 16, 13),
    g=(2, 16, 5),
    h=(3, 20, 4),
    i=(7, 20, 17),
)


class Jobs(SimpleGame):
    goal = "maximize pay"
    turns = 20
    state = dict(pay=0, busy=0, done=dict.fromkeys(JOBS, False))

    @action(of=JOBS, when=lambda s, job: not s.busy and not s.done[job])
    def begin(self, s, job):
        hours, deadline, pay = JOBS[job]
        s.busy, s.done[job] = hours, True
        s.pay += pay if s.turn + hours <= deadline else 0

    def end_turn(self, s):
        s.busy = max(0, s.busy - 1)
