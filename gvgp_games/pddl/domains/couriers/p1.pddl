(define (problem two-parcels) (:domain couriers)
  (:objects truck1 truck2 - truck
            parcel1 parcel2 - parcel
            ash birch cedar dale - town)
  (:init
    (at truck1 ash) (at truck2 birch)
    (at parcel1 birch) (at parcel2 birch)
    (road ash birch) (road birch ash) (= (distance ash birch) 4) (= (distance birch ash) 4)
    (road birch cedar) (road cedar birch) (= (distance birch cedar) 5) (= (distance cedar birch) 5)
    (road cedar dale) (road dale cedar) (= (distance cedar dale) 6) (= (distance dale cedar) 6)
    (road birch dale) (road dale birch) (= (distance birch dale) 2) (= (distance dale birch) 2)
    (toll birch dale) (toll dale birch)
    (sells-passes birch) (= (total-cost) 0))
  (:goal (and (at parcel1 dale)
              (at parcel2 cedar)))
  (:metric minimize (total-cost)))
