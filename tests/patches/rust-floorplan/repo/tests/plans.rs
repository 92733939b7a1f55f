use floorplan::{Floor, Polygon, TooFewCorners, distance, packs_needed};

fn hall() -> Polygon {
    Polygon::rectangle(0.0, 0.0, 6.0, 4.0)
}

#[test]
fn distance_between_points() {
    assert!((distance((1.0, 1.0), (4.0, 5.0)) - 5.0).abs() < 1e-9);
}

#[test]
fn two_corners_are_refused() {
    assert_eq!(
        Polygon::new(&[(0.0, 0.0), (1.0, 1.0)]),
        Err(TooFewCorners(2))
    );
}

#[test]
fn areas() {
    let triangle = Polygon::new(&[(0.0, 0.0), (4.0, 0.0), (0.0, 3.0)]).unwrap();
    assert_eq!(triangle.area(), 6.0);
    assert_eq!(hall().area(), 24.0);
}

#[test]
fn centroid_of_a_rectangle() {
    assert_eq!(hall().centroid(), (3.0, 2.0));
}

#[test]
fn contains() {
    for (point, inside) in [
        ((1.0, 1.0), true),
        ((7.0, 1.0), false),
        ((3.0, -0.5), false),
    ] {
        assert_eq!(hall().contains(point), inside, "{point:?}");
    }
}

#[test]
fn edging_goes_round_openings() {
    let floor = Floor::new(hall()).with_opening(Polygon::rectangle(1.0, 1.0, 1.0, 1.0));
    assert_eq!(floor.edging_length(), 24.0);
}

#[test]
fn packs_are_rounded_up() {
    assert_eq!(packs_needed(&Floor::new(hall()), 2.5), 10);
}

#[test]
fn a_traced_stairwell_is_subtracted() {
    let stairwell = Polygon::new(&[(1.0, 1.0), (1.0, 3.0), (2.0, 3.0), (2.0, 1.0)]).unwrap();
    assert_eq!(Floor::new(hall()).with_opening(stairwell).net_area(), 22.0);
}
