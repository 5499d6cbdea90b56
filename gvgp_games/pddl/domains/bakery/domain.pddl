; A baker mills grain, kneads dough and bakes it. One firing bakes every tray in the oven, and burns a log.
(define (domain bakery)
  (:requirements :typing :adl :numeric-fluents)
  (:types tray oven)
  (:predicates (empty ?t - tray) (raw ?t - tray) (baked ?t - tray) (inside ?t - tray ?o - oven))
  (:functions (grain) (flour) (logs) (loaves) (coins) (room ?o - oven) (size ?t - tray) (hours))

  (:action mill
    :precondition (>= (grain) 2)
    :effect (and (decrease (grain) 2) (increase (flour) 3) (increase (hours) 1)))

  (:action knead
    :parameters (?t - tray)
    :precondition (and (empty ?t) (>= (flour) (size ?t)))
    :effect (and (not (empty ?t)) (raw ?t) (decrease (flour) (size ?t)) (increase (hours) 1)))

  (:action slide-in
    :parameters (?t - tray ?o - oven)
    :precondition (and (raw ?t) (> (room ?o) 0) (not (exists (?other - oven) (inside ?t ?other))))
    :effect (and (inside ?t ?o) (decrease (room ?o) 1) (increase (hours) 0.1)))

  (:action fire
    :parameters (?o - oven)
    :precondition (>= (logs) 1)
    :effect (and (decrease (logs) 1) (increase (hours) 2)
                 (forall (?t - tray) (when (inside ?t ?o) (and (not (raw ?t)) (baked ?t))))))

  (:action take-out
    :parameters (?t - tray ?o - oven)
    :precondition (and (baked ?t) (inside ?t ?o))
    :effect (and (not (baked ?t)) (not (inside ?t ?o)) (empty ?t)
                 (increase (room ?o) 1) (increase (loaves) (size ?t)) (increase (hours) 0.1)))

  (:action sell
    :precondition (>= (loaves) 1)
    :effect (and (decrease (loaves) 1) (increase (coins) 2) (increase (hours) 0.5)))

  (:action buy-grain
    :precondition (>= (coins) 1)
    :effect (and (decrease (coins) 1) (increase (grain) 2) (increase (hours) 0.5)))

  (:action buy-log
    :precondition (>= (coins) 2)
    :effect (and (decrease (coins) 2) (increase (logs) 1) (increase (hours) 0.5))))
