; Trucks carry parcels by road. A toll road is short, but only a truck with a pass may take it.
(define (domain couriers)
  (:requirements :typing :negative-preconditions :disjunctive-preconditions :action-costs)
  (:types truck parcel - thing town)
  (:predicates
    (at ?x - thing ?t - town)
    (in ?p - parcel ?v - truck)
    (has-pass ?v - truck)
    (road ?from ?to - town)
    (toll ?from ?to - town)
    (sells-passes ?t - town))
  (:functions (distance ?from ?to - town) (total-cost))

  (:action drive
    :parameters (?v - truck ?from ?to - town)
    :precondition (and (at ?v ?from)
                       (road ?from ?to)
                       (or (not (toll ?from ?to)) (has-pass ?v)))
    :effect (and (not (at ?v ?from)) (at ?v ?to)
                 (increase (total-cost) (distance ?from ?to))))

  (:action load
    :parameters (?p - parcel ?v - truck ?t - town)
    :precondition (and (at ?p ?t) (at ?v ?t))
    :effect (and (not (at ?p ?t)) (in ?p ?v) (increase (total-cost) 1)))

  (:action unload
    :parameters (?p - parcel ?v - truck ?t - town)
    :precondition (and (in ?p ?v) (at ?v ?t))
    :effect (and (not (in ?p ?v)) (at ?p ?t) (increase (total-cost) 1)))

  (:action buy-pass
    :parameters (?v - truck ?t - town)
    :precondition (and (at ?v ?t) (sells-passes ?t) (not (has-pass ?v)))
    :effect (and (has-pass ?v) (increase (total-cost) 3))))
